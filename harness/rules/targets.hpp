// Every target's convention, for the host. A guest links only its own.
#pragma once

#include "harness/rules/convention.hpp"

namespace xtc::rules {

const Convention& aarch64_convention();
const Convention& arm_convention();
const Convention& i686_convention();
const Convention& loongarch64_convention();
const Convention& mips64el_convention();
const Convention& ppc_convention();
const Convention& ppc64_convention();
const Convention& ppc64le_convention();
const Convention& riscv64_convention();
const Convention& s390x_convention();
const Convention& sparc64_convention();
const Convention& win64_convention();
const Convention& x86_64_convention();

// Null for a name that is no target's.
const Convention* convention_of(std::string_view target);

}  // namespace xtc::rules
