// xtc-relay SOCKET PLACE: stands for one guest in a booted kernel. It has that guest's standard
// streams and exit status, and the guest is killed when it ends.
#include <poll.h>

#include <csignal>

#include "harness/host/runners/kernel/local_socket.hpp"
#include "harness/protocol/frames.hpp"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  using namespace xtc::protocol;
  if (count != 3) return 2;
  std::signal(SIGPIPE, SIG_IGN);
  const xtc::host::Descriptor machine = xtc::host::local_socket(arguments[1], connect);
  send_frame(machine.get(), {0, Frame::start, arguments[2]});

  const auto deliver = [](const Frame& frame) {
    if (frame.kind == Frame::ended) _exit(std::stoi(frame.bytes));
    write_all(frame.kind == Frame::output ? STDOUT_FILENO : STDERR_FILENO, frame.bytes);
  };
  FrameReader replies;
  pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {machine.get(), POLLIN, 0}};
  while (machine.is_open() && poll(watched, 2, -1) >= 0) {
    if (watched[0].revents != 0) {
      const std::string bytes = read_some(STDIN_FILENO);
      send_frame(machine.get(), {0, Frame::input, bytes});
      if (bytes.empty()) watched[0].fd = -1;
    }
    if (watched[1].revents != 0 && !replies.read(machine.get(), deliver)) break;
  }
  write_all(STDERR_FILENO, "the virtual machine has stopped\n");
  return 255;
}
