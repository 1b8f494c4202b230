// The only program on a booted kernel's initramfs. It starts guests as the host asks, and carries
// their standard streams over the console. host/runners/kernel/kernel_runner.cpp has the design.
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <map>
#include <vector>

#include "harness/protocol/frames.hpp"

namespace {

using xtc::protocol::Frame;
using xtc::protocol::read_some;
using xtc::protocol::send_frame;
using xtc::protocol::write_all;

constexpr int console = STDIN_FILENO;

// When init ends the kernel panics, and QEMU exits.
void require(bool done, const char* what) {
  if (done) return;
  std::perror(("xtcbench's init cannot " + std::string(what)).c_str());
  tcdrain(console);
  _exit(126);
}

void mount_new(const char* type, const char* folder) {
  mkdir(folder, 0755);
  require(mount(type, folder, type, 0, nullptr) == 0, "mount proc, sysfs and devtmpfs");
}

void start_loopback() {
  ifreq request{};
  std::string_view("lo").copy(request.ifr_name, IFNAMSIZ);
  request.ifr_flags = IFF_UP;
  const int any_socket = socket(AF_INET, SOCK_DGRAM, 0);
  require(ioctl(any_socket, SIOCSIFFLAGS, &request) == 0, "start the loopback interface");
  close(any_socket);
}

// The memory of QEMU's ivshmem device, which sysfs maps with no driver.
int open_shared_memory() {
  glob_t devices{};
  require(glob("/sys/bus/pci/devices/*/", 0, nullptr, &devices) == 0, "find a PCI bus");
  int memory = -1;
  for (std::size_t i = 0; i < devices.gl_pathc; ++i) {
    const std::string folder = devices.gl_pathv[i];
    const int identity = open((folder + "device").c_str(), O_RDONLY);
    if (read_some(identity) == "0x1110\n") {
      const int enable = open((folder + "enable").c_str(), O_WRONLY);
      write_all(enable, "1");
      close(enable);
      memory = open((folder + "resource2").c_str(), O_RDONLY | O_CLOEXEC);
    }
    close(identity);
  }
  require(memory >= 0, "open the shared memory");
  return memory;
}

// Copies a program out of the shared memory, the first time that it is asked for.
std::string program_at(const std::string& place) {
  static const int memory = open_shared_memory();
  std::string path = "/xtc-guest-" + place;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0755);
  if (file < 0) return path;
  const std::size_t size = std::stoul(place.substr(place.find('-') + 1));
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_SHARED, memory, std::stol(place));
  require(mapped != MAP_FAILED, "map the shared memory");
  // A device's memory takes only aligned reads.
  const auto* words = static_cast<const volatile std::uint32_t*>(mapped);
  const std::vector<std::uint32_t> copy(words, words + (size + 3) / 4);
  write_all(file, {reinterpret_cast<const char*>(copy.data()), size});
  munmap(mapped, size);
  close(file);
  return path;
}

void prepare_machine() {
  mount_new("proc", "/proc");
  mount_new("sysfs", "/sys");
  mount_new("devtmpfs", "/dev");
  mkdir("/tmp", 01777);
  start_loopback();
  const rlimit as_systemd_sets{1024, 524'288};
  setrlimit(RLIMIT_NOFILE, &as_systemd_sets);

  termios raw{};
  tcgetattr(console, &raw);
  cfmakeraw(&raw);
  require(tcsetattr(console, TCSANOW, &raw) == 0, "use the console");
  // A message in the middle of a frame would spoil it. A panic is still printed.
  constexpr int console_off = 6;
  klogctl(console_off, nullptr, 0);
}

struct Session {
  pid_t process;
  std::array<int, 3> streams;  // our ends of its input, output and errors; -1 once closed
  int status = -1;
};

void close_stream(int& stream) {
  close(stream);
  stream = -1;
}

Session start(const std::string& program) {
  std::array<std::array<int, 2>, 3> pipes{};
  for (auto& ends : pipes) require(pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
  const std::array theirs = {pipes[0][0], pipes[1][1], pipes[2][1]};
  const pid_t process = fork();
  require(process >= 0, "fork");
  if (process == 0) {
    for (int stream = 0; stream < 3; ++stream) dup2(theirs.at(stream), stream);
    const sigset_t none{};
    sigprocmask(SIG_SETMASK, &none, nullptr);
    setpgid(0, 0);
    execl(program.c_str(), program.c_str(), nullptr);
    require(false, "start the guest");
  }
  setpgid(process, process);  // whichever of the two comes first
  for (const int end : theirs) close(end);
  return {process, {pipes[0][1], pipes[1][0], pipes[2][0]}};
}

class Sessions {
 public:
  void obey(const Frame& frame) {
    if (frame.kind == Frame::start) all_.emplace(frame.session, start(program_at(frame.bytes)));
    const auto found = all_.find(frame.session);
    if (found == all_.end()) return;
    Session& session = found->second;
    if (frame.kind == Frame::stop) kill(-session.process, SIGKILL);
    if (frame.kind != Frame::input) return;
    write_all(session.streams[0], frame.bytes);
    if (frame.bytes.empty()) close_stream(session.streams[0]);
  }

  void add_outputs(std::vector<pollfd>& watched) const {
    for (const auto& [number, session] : all_) {
      for (const int stream : {1, 2}) watched.push_back({session.streams.at(stream), POLLIN, 0});
    }
  }

  // `watched` is where add_outputs began.
  void forward_outputs(const pollfd* watched) {
    for (auto& [number, session] : all_) {
      for (const int stream : {1, 2}) {
        if (watched++->revents == 0) continue;
        const std::string bytes = read_some(session.streams.at(stream));
        if (bytes.empty()) close_stream(session.streams.at(stream));
        send_frame(console, {number, stream == 1 ? Frame::output : Frame::errors, bytes});
      }
    }
  }

  // A session ends after its last output.
  void report_endings() {
    int status = 0;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
      for (auto& [number, session] : all_) {
        if (session.process != process) continue;
        session.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        kill(-process, SIGKILL);
      }
    }
    std::erase_if(all_, [](const auto& entry) {
      const auto& [number, session] = entry;
      if (session.status < 0 || session.streams[1] >= 0 || session.streams[2] >= 0) return false;
      close(session.streams[0]);
      send_frame(console, {number, Frame::ended, std::to_string(session.status)});
      return true;
    });
  }

 private:
  std::map<int, Session> all_;
};

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the kernel says that init has died
  prepare_machine();
  sigset_t signals{};
  for (const int signal : {SIGCHLD, SIGPIPE}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  const int signal_events = signalfd(-1, &signals, SFD_CLOEXEC);

  utsname system{};
  uname(&system);
  write_all(console, "\n");  // the kernel may have left a line unfinished
  send_frame(console, {0, Frame::ready, system.release});

  Sessions sessions;
  xtc::protocol::FrameReader requests;
  for (;;) {
    std::vector<pollfd> watched = {{console, POLLIN, 0}, {signal_events, POLLIN, 0}};
    sessions.add_outputs(watched);
    poll(watched.data(), watched.size(), -1);
    sessions.forward_outputs(watched.data() + 2);
    if (watched[1].revents != 0) read_some(signal_events);
    if (watched[0].revents != 0) {
      requests.read(console, [&](const Frame& frame) { sessions.obey(frame); });
    }
    sessions.report_endings();
  }
}
