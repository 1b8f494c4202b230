#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace xtc {

// The exit statuses of xtcbench. Scripts rely on the numbers.
enum class Exit {
  ok = 0,
  failed = 1,        // a check failed, or a regression was found
  bad_input = 2,     // a wrong name, an unreadable file, a source that does not compile
  inconclusive = 3,  // it could not find out: a missing tool, nothing comparable
};

// Ends a command. The message is shown to the user as it is, so it names the cause.
class CommandError : public std::runtime_error {
 public:
  CommandError(Exit exit, const std::string& message) : std::runtime_error(message), exit_(exit) {}
  Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

struct InputError : CommandError {
  explicit InputError(const std::string& message) : CommandError(Exit::bad_input, message) {}
};

struct InconclusiveError : CommandError {
  explicit InconclusiveError(const std::string& message)
      : CommandError(Exit::inconclusive, message) {}
};

// Runs `work`, whose need of memory grows with the file or files that `what` names.
template <class Work>
auto blaming_size_of(const std::string& what, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw InconclusiveError(what + ": too large for the memory that is available");
  }
}

}  // namespace xtc
