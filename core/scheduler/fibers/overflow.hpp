// Turns a fault in a stack's guard into a message. One file per system catches the fault.
#pragma once

#include <array>
#include <string_view>

namespace xtc::core {

// Prepares the process and the calling thread. False if memory has run out.
bool watch_for_overflow();
// As the thread ends.
void stop_watching_for_overflow();

using OverflowText = std::array<char, 256>;

// What to say of a fault at `address`, or nothing if it is not in the guard of one of this thread's
// fibers. Safe in a signal handler.
std::string_view describe_overflow(const void* address, OverflowText& text);

}  // namespace xtc::core
