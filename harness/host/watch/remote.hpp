// A client of gdb's remote protocol, which gdbserver and QEMU both speak.
#pragma once

#include <vector>

#include "harness/host/system/process.hpp"

namespace xtc::host::watch {

using Blob = std::vector<unsigned char>;

struct TimedOut {};
struct Disconnected {};

// The protocol's own numbers, which are not Linux's.
namespace signals {
constexpr int trap = 5;
constexpr int segv = 11;
constexpr int first_real_time = 45;
// SIGILL, SIGTRAP, SIGFPE, SIGBUS and SIGSEGV, which an instruction raises.
constexpr bool is_fault(int number) {
  return number == 4 || number == trap || number == 8 || number == 10 || number == segv;
}
}  // namespace signals

struct Stop {
  enum class Kind { signal, forked, executed, ended };
  Kind kind = Kind::signal;
  int signal = 0;
  std::string thread;  // "p1f.2a": its process, and itself
  std::string child;   // the thread that a fork made
};
std::string process_of(const std::string& thread);

// Any call may throw TimedOut, Disconnected or Interrupted.
class Remote {
 public:
  Remote(Descriptor socket, Deadline deadline);

  // The reply is empty if the stub does not know the request.
  std::string ask(const std::string& request);
  // Throws an InconclusiveError unless the reply is "OK".
  void order(const std::string& request);
  // For a request that is answered when the program next stops.
  Stop run(const std::string& request);

  // Registers, memory and breakpoints are those of this thread from now on.
  void select(const std::string& thread);
  // Reads a whole object, such as "auxv" or "features". Empty if there is none.
  std::string object(const std::string& kind, const std::string& name = "");
  // Ends early where the memory cannot be read.
  Blob read(std::uint64_t address, std::size_t size);
  void write(std::uint64_t address, const Blob& bytes);

 private:
  void send(const std::string& text);
  std::string receive();

  Descriptor socket_;
  Deadline deadline_;
  std::string received_;
  std::string selected_;
};

std::string to_hex(const Blob& bytes);
Blob from_hex(std::string_view digits);

}  // namespace xtc::host::watch
