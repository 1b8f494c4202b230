// What the guest needs from the operating system.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "harness/protocol/protocol.hpp"

namespace xtc::guest {

// Turns a fatal signal or exception into a Crash reply.
void report_crashes();

// For a handler that catches a crash itself. `context` is its third argument, or on Windows the
// CONTEXT.
void report_crash_site(const char* signal, const void* context);

// Runs `body` in a forked child that has no standard input, and waits. Empty, with nothing run,
// where there is no fork().
std::optional<protocol::Ended> run_forked(const std::function<void()>& body, bool emulated);

// Unbuffered, and safe in a signal handler.
void write_output(std::string_view bytes);

// An empty value removes the variable.
void set_environment(const char* name, const char* value);

std::uint64_t process_cpu_ns();

// On Linux without the program's code, which is paged in at moments of its own.
std::uint64_t resident_bytes();

}  // namespace xtc::guest
