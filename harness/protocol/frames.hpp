// How the guests in a virtual machine share its one serial console. A frame is a line of text, so
// that it can be told from what the firmware and the kernel print:
//
//     @SESSION KIND HEX-BYTES
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace xtc::protocol {

struct Frame {
  enum Kind : char {
    // To the machine.
    start = 's',  // "OFFSET-SIZE": where the program lies in the shared memory
    input = 'i',  // no bytes: the end of it
    stop = 'k',
    // From the machine.
    ready = 'r',  // the kernel's release
    output = 'o',
    errors = 'e',
    ended = 'x',  // the exit status, as a shell gives it
    // A line that is no frame.
    console = 'c',
  };

  int session;
  Kind kind;
  std::string bytes = {};
};

// A failure shows at the next read.
inline void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

// Empty at the end of the input.
inline std::string read_some(int descriptor) {
  char bytes[4096];
  ssize_t count = 0;
  while ((count = read(descriptor, bytes, sizeof bytes)) < 0 && errno == EINTR) {
  }
  return {bytes, count < 0 ? 0 : static_cast<std::size_t>(count)};
}

inline void send_frame(int descriptor, const Frame& frame) {
  std::string line = '@' + std::to_string(frame.session) + ' ' + char{frame.kind} + ' ';
  for (const unsigned char byte : frame.bytes) {
    for (const int digit : {byte / 16, byte % 16}) line += "0123456789abcdef"[digit];
  }
  write_all(descriptor, line + '\n');
}

class FrameReader {
 public:
  // Reads once, and calls handle(frame) for each line that is now whole. False at the end.
  template <class Handler>
  bool read(int descriptor, Handler handle) {
    const std::string more = read_some(descriptor);
    unread_ += more;
    for (std::size_t end; (end = unread_.find('\n')) != std::string::npos;) {
      const Frame frame = decode(unread_.substr(0, end));
      unread_.erase(0, end + 1);
      handle(frame);
    }
    return !more.empty();
  }

 private:
  static Frame decode(const std::string& line) {
    char* rest = nullptr;
    const long session = line.starts_with('@') ? std::strtol(line.c_str() + 1, &rest, 10) : 0;
    const std::string_view fields = rest ? rest : "";
    if (fields.size() < 3 || fields[0] != ' ' || fields[2] != ' ' || fields.size() % 2 == 0 ||
        fields.find_first_not_of("0123456789abcdef", 3) != std::string_view::npos) {
      return {0, Frame::console, line};
    }
    Frame frame{static_cast<int>(session), static_cast<Frame::Kind>(fields[1])};
    for (std::size_t at = 3; at < fields.size(); at += 2) {
      frame.bytes += static_cast<char>(std::stoi(std::string(fields.substr(at, 2)), nullptr, 16));
    }
    return frame;
  }

  std::string unread_;
};

}  // namespace xtc::protocol
