#include "harness/host/watch/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "harness/host/runners/runner.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/system/spawn.hpp"
#include "harness/host/watch/module.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

bool is_script(const std::string& path) {
  std::ifstream file(path);
  return file.get() == '#' && file.get() == '!';
}

// Orphans included, since run_interruptibly() has made us their reaper.
std::vector<pid_t> our_children() {
  std::vector<pid_t> children;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());  // NOLINT(cert-err34-c)
    siginfo_t info{};
    if (pid > 0 && waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
      children.push_back(pid);
  }
  return children;
}

}  // namespace

Program examine_program(const Words& command, const std::string& sysroot) {
  const std::string& name = command.front();
  const std::optional<std::string> path = find_program(name);
  if (!path || !fs::is_regular_file(*path)) {
    const bool is_here = fs::is_regular_file(name);
    throw InputError("cannot run " + name + ": " +
                     (!is_here                          ? "no such program"
                      : access(name.c_str(), X_OK) != 0 ? "it is not executable"
                                                        : "it is not in PATH; write ./" + name));
  }
  if (!sysroot.empty() && !fs::is_directory(sysroot)) {
    throw InputError("--sysroot " + sysroot + " is not a folder");
  }
  Program program{command, *path, &host_target(), machine_of(host_target()), ""};
  std::string loader;
  if (!is_script(*path)) {
    const ElfFile file(*path);
    program.machine = machine_of(file.header());
    loader = loader_of(file);
  }
  if (program.machine == nullptr) throw InputError(name + " is for none of the Linux targets");
  program.target = find_target(program.machine->target);
  if (!sysroot.empty()) {
    if (program.target->is_host())
      throw InputError("--sysroot is for another target's program, and " + name + " runs natively");
    program.sysroot = fs::absolute(sysroot);
  } else if (!program.target->is_host()) {
    program.sysroot = "/usr/" + program.target->triple;
    // Or the loader follows the host's cache, which may have another C library for this processor.
    const char* ours = std::getenv("LD_LIBRARY_PATH");
    if (!loader.empty())
      program.library_path = (ours && *ours ? ours + ":"s : "") + program.sysroot + "/lib";
  }
  if (!loader.empty() && !fs::exists(in_sysroot(program.sysroot, loader))) {
    throw InputError(fmt::format(
        "{} needs the loader {}{}, which is missing or a broken link. Name the folder that holds "
        "its libraries with --sysroot, or link it statically",
        name, program.sysroot, loader));
  }
  return program;
}

Launch::Launch(const Program& program, bool output_to_stderr) {
  if (program.target->is_host()) {
    start(program.command, program.path, output_to_stderr);
    attach_gdbserver();
    return;
  }
  const std::string socket_path = scratch_.path() / "gdb";
  Words options = program.machine->emulator_flags;
  append(options, {"-g", socket_path, "-L", program.sysroot, "-0", program.command.front()});
  if (!program.library_path.empty())
    append(options, {"-E", "LD_LIBRARY_PATH=" + program.library_path});
  Words words = qemu_invocation(*program.target, options, fs::absolute(program.path)).words;
  words.insert(words.end(), program.command.begin() + 1, program.command.end());
  start(words, find_program(words.front()).value_or(""), output_to_stderr);
  gate_ = {};
  connect_to_qemu(socket_path);
  cleanup_.helper = serialiser_.emplace(pid_).helper();
}

void Launch::start(const Words& words, const std::string& path, bool output_to_stderr) {
  say_if_verbose("+ " + shell_line(words));
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  Pipe gate;
  Pipe ready;
  pid_ = fork();
  if (pid_ < 0) throw InconclusiveError(std::string("cannot fork: ") + std::strerror(errno));
  char byte = 0;
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, getppid());  // under Yama, our other children could not trace it
    for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_DFL);
    if (output_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
    gate.write = {};
    ready.write = {};
    if (read(gate.read.get(), &byte, 1) == 0) execv(path.c_str(), arguments.data());
    std::perror(path.c_str());
    _exit(127);
  }
  gate_ = std::move(gate.write);
  ready.write = {};
  if (read(ready.read.get(), &byte, 1) < 0) throw_if_interrupted();
}

void Launch::attach_gdbserver() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const Descriptor log(
      open((scratch_.path() / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const Words words = {"gdbserver", "--once", "--attach", "-", std::to_string(pid_)};
  say_if_verbose("+ " + shell_line(words));
  cleanup_.helper = spawn({words}, {theirs.get(), theirs.get(), log.get()});
}

void Launch::connect_to_qemu(const std::string& socket_path) {
  sockaddr_un address{AF_UNIX, {}};
  if (socket_path.size() >= sizeof address.sun_path) {
    throw InconclusiveError("TMPDIR is too long a path for a socket");
  }
  socket_path.copy(address.sun_path, socket_path.size());
  socket_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  while (connect(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    if (const std::optional<Ending> ending = wait(Clock::now() + 1ms)) {
      throw InconclusiveError("QEMU " + ending->describe() + " before the program started");
    }
  }
}

void Launch::expect_resumption() {
  gate_ = {};
  if (serialiser_) serialiser_->expect_resumption();
}

std::string Launch::complaints() const {
  const fs::path log = scratch_.path() / "log";
  return fs::exists(log) ? printable(shortened(read_file(log, 64 << 20), 1000)) : "";
}

std::optional<Ending> Launch::wait(Deadline deadline) {
  for (;; sleep_interruptibly(2ms)) {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG) == 0 && info.si_pid != 0) {
      cleanup_.program_ended = true;
      return ending_of(info);
    }
    if (Clock::now() > deadline) return std::nullopt;
  }
}

Launch::Cleanup::~Cleanup() {
  if (program_ended && !was_interrupted()) {
    if (helper > 0 && kill(helper, SIGKILL) == 0) waitpid(helper, nullptr, 0);
    return;
  }
  // Each death hands us the next generation. One that sudo started may be beyond our signal.
  const Deadline deadline = Clock::now() + 5s;
  for (std::vector<pid_t> left; !(left = our_children()).empty() && Clock::now() < deadline;) {
    for (const pid_t child : left) kill(child, SIGKILL);
    for (const pid_t child : left) waitpid(child, nullptr, WNOHANG);
  }
}

}  // namespace xtc::host::watch
