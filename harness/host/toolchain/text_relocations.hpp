// Relocations that would make a loader write to a library's read-only pages.
#pragma once

#include "harness/host/system/elf_file.hpp"
#include "harness/host/system/words.hpp"

namespace xtc::host {

// Each one's place, as in ".text+0x2c (start)". `whole` is the link that the object is a part of.
Words text_relocations(const ElfFile& object, const ElfFile& whole);

}  // namespace xtc::host
