// What CMake knew when it built this program. See build_facts.cpp.in.
#pragma once

namespace xtc::host::build_facts {

extern const char* const version;
extern const char* const host_target;
extern const char* const targets_json;
extern const char* const pollers_json;

// Of the host's guests, which were built with this program.
extern const char* const compiler_command;
extern const char* const compiler_version;
extern const char* const compiler_flags;

extern const char* const source_folder;
// From the installed program's folder.
extern const char* const installed_guests;
extern const char* const installed_sources;

}  // namespace xtc::host::build_facts
