// Ctrl-C as an exception: every wait watches for it, so destructors end the children and remove
// the temporary files before the program dies of the signal.
#pragma once

#include <chrono>
#include <functional>

namespace xtc::host {

// Not a std::exception, so that no handler of errors swallows it.
struct Interrupted {};

// Runs `work`. After SIGINT, SIGTERM or SIGHUP it unwinds `work` and then dies of that signal.
int run_interruptibly(const std::function<int()>& work);

// Becomes readable, and stays so, once a signal has come. -1 outside run_interruptibly().
int interrupt_descriptor();

bool was_interrupted();
void throw_if_interrupted();
void sleep_interruptibly(std::chrono::milliseconds time);

}  // namespace xtc::host
