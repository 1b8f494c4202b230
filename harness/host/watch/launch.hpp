// Starts the user's program, held before its first instruction by gdbserver or by QEMU's stub.
#pragma once

#include "harness/host/system/process.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/watch/machines.hpp"
#include "harness/host/watch/thread_serialiser.hpp"

namespace xtc::host::watch {

struct Program {
  Words command;  // as typed
  std::string path;
  const Target* target;
  const Machine* machine;
  std::string sysroot;         // empty on the host
  std::string library_path{};  // LD_LIBRARY_PATH, if it needs another than ours
};

// Throws an InputError if it cannot be watched.
Program examine_program(const Words& command, const std::string& sysroot);

// Unlike a Child, the program keeps our terminal, streams and process group.
class Launch {
 public:
  // With `output_to_stderr`, the program's standard output goes to standard error.
  Launch(const Program& program, bool output_to_stderr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  pid_t pid() const { return pid_; }
  Descriptor take_socket() { return std::move(socket_); }
  // Must come before each request that lets the program run.
  void expect_resumption();
  // What gdbserver had to say, for when it has gone without cause.
  std::string complaints() const;

  // Nothing if the program is still running at the deadline.
  std::optional<Ending> wait(Deadline deadline);

 private:
  // Kills all of this process's descendants, unless the program has ended by itself.
  struct Cleanup {
    ~Cleanup();
    pid_t helper = -1;
    bool program_ended = false;
  };

  void start(const Words& words, const std::string& path, bool output_to_stderr);
  void attach_gdbserver();
  void connect_to_qemu(const std::string& socket_path);

  Scratch scratch_;
  Descriptor gate_;  // the program is executed once this is closed
  std::optional<ThreadSerialiser> serialiser_;
  Descriptor socket_;
  pid_t pid_ = -1;
  Cleanup cleanup_;
};

}  // namespace xtc::host::watch
