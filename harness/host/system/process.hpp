// Child processes that never outlive their owner and never block it past a deadline.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "harness/host/system/descriptor.hpp"
#include "harness/host/system/words.hpp"

namespace xtc::host {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

struct Invocation {
  Words words;  // the program, looked up in PATH, and its arguments
  // Changes to our own. Without a value, a variable is unset.
  std::map<std::string, std::optional<std::string>> environment = {};
  std::string directory = {};
  // Ask with SIGTERM before killing: for a program whose children leave its process group.
  bool stops_its_children = false;
};

struct Ending {
  int exit_status = 0;
  std::string signal = {};  // "SIGSEGV", if one killed it

  bool clean() const { return exit_status == 0 && signal.empty(); }
  std::string describe() const;  // "exited with status 1"
};
// From what waitid() says.
Ending ending_of(const siginfo_t& info);

// Leads a session of its own, all of which ends with this object. It also dies with the thread
// that started it, so that it is not left behind even when xtcbench is killed.
class Child {
 public:
  // Throws an InconclusiveError if the program cannot be started.
  explicit Child(const Invocation& invocation);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Queues text for its standard input; wait() delivers what the pipe cannot take at once.
  void send(std::string_view text);
  void close_input_when_sent();

  // Waits for more text in output() or errors(), which the caller may consume. `ended` comes
  // after the last text. Throws Interrupted.
  enum class Event { text, ended, timed_out };
  Event wait(Deadline deadline);

  std::string& output() { return texts_[0]; }
  std::string& errors() { return texts_[1]; }
  const Ending& ending() const { return *ending_; }

  // Ends its input and gives it until the deadline to exit by itself. Never throws.
  void let_finish(Deadline deadline);

 private:
  bool has_ended();
  void deliver();
  bool collect();

  int pid_ = -1;
  bool stops_its_children_;
  Descriptor input_;
  std::string unsent_;
  bool closing_input_ = false;
  std::array<Descriptor, 2> outputs_;
  std::array<std::string, 2> texts_;
  std::optional<Ending> ending_;
};

struct Finished {
  Ending ending;
  std::string output;
  std::string errors;

  std::string all_text() const { return output + errors; }
};

// Runs a tool to its end. One that hangs or floods is an InconclusiveError.
Finished run_tool(const Invocation& invocation);

// The program's path, or nothing if it is not in PATH.
std::optional<std::string> find_program(const std::string& name);

}  // namespace xtc::host
