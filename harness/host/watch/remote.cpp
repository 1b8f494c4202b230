#include "harness/host/watch/remote.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <charconv>
#include <numeric>

#include "harness/host/system/interrupt.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host::watch {
namespace {

// Less than any page, so that a read is refused only where memory ends.
constexpr std::size_t chunk = 1024;

// Undoes the protocol's run lengths and escapes.
std::string decoded(std::string_view body) {
  std::string text;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const bool has_next = i + 1 < body.size();
    if (body[i] == '*' && has_next && !text.empty()) {
      text.append(static_cast<unsigned char>(body[++i]) - 29, text.back());
    } else if (body[i] == '}' && has_next) {
      text += static_cast<char>(body[++i] ^ 0x20);
    } else {
      text += body[i];
    }
  }
  return text;
}

}  // namespace

std::string to_hex(const Blob& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Blob from_hex(std::string_view digits) {
  Blob bytes(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, bytes[i], 16);
  }
  return bytes;
}

std::string process_of(const std::string& thread) { return thread.substr(0, thread.find('.')); }

Remote::Remote(Descriptor socket, Deadline deadline)
    : socket_(std::move(socket)), deadline_(deadline) {
  ask("qSupported:multiprocess+;swbreak+;fork-events+;exec-events+;xmlRegisters=i386");
  // Spares the program a round trip for each signal. QEMU does not know the request.
  std::string request = "QPassSignals:";
  for (int number = 1; number < 0x4f; ++number) {
    if (!signals::is_fault(number)) request += fmt::format("{:x};", number);
  }
  ask(request);
}

std::string Remote::ask(const std::string& request) {
  send(fmt::format("${}#{:02x}", request,
                   std::accumulate(request.begin(), request.end(), 0) & 0xff));
  return receive();
}

void Remote::order(const std::string& request) {
  const std::string reply = ask(request);
  if (reply == "OK") return;
  throw InconclusiveError(
      fmt::format("the debugging stub answered '{}' to '{}'", reply, shortened(request)));
}

Stop Remote::run(const std::string& request) {
  const std::string reply = ask(request);
  selected_.clear();
  Stop stop;
  if (reply.starts_with('W') || reply.starts_with('X')) {
    stop.kind = Stop::Kind::ended;
  } else if (!reply.starts_with('T') || reply.size() < 3) {
    throw InconclusiveError("the debugging stub did not run the program: '" + reply + "'");
  }
  stop.signal = from_hex(reply.substr(1, 2)).at(0);
  for (const std::string& field : split(reply.substr(3), ";")) {
    const std::string value = field.substr(field.find(':') + 1);
    if (field.starts_with("thread:")) stop.thread = value;
    if (field.starts_with("process:")) stop.thread = "p" + value;
    if (field.starts_with("exec:")) stop.kind = Stop::Kind::executed;
    if (field.starts_with("fork:")) {
      stop.kind = Stop::Kind::forked;
      stop.child = value;
    }
  }
  return stop;
}

void Remote::select(const std::string& thread) {
  if (thread != selected_) order("Hg" + thread);
  selected_ = thread;
}

std::string Remote::object(const std::string& kind, const std::string& name) {
  std::string text;
  for (;;) {
    const std::string part =
        ask(fmt::format("qXfer:{}:read:{}:{:x},{:x}", kind, name, text.size(), chunk));
    if (!part.starts_with('m') && !part.starts_with('l')) return text;
    text += part.substr(1);
    if (part.front() == 'l') return text;
  }
}

Blob Remote::read(std::uint64_t address, std::size_t size) {
  Blob bytes;
  while (bytes.size() < size) {
    const std::uint64_t next = address + bytes.size();
    const std::size_t count = std::min(size - bytes.size(), chunk - next % chunk);
    const std::string reply = ask(fmt::format("m{:x},{:x}", next, count));
    if (reply.size() != 2 * count) break;
    append(bytes, from_hex(reply));
  }
  return bytes;
}

void Remote::write(std::uint64_t address, const Blob& bytes) {
  order(fmt::format("M{:x},{:x}:{}", address, bytes.size(), to_hex(bytes)));
}

void Remote::send(const std::string& text) {
  for (std::size_t sent = 0; sent < text.size();) {
    const ssize_t count = ::send(socket_.get(), &text[sent], text.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) throw Disconnected{};
    if (count > 0) sent += count;
  }
}

std::string Remote::receive() {
  for (;;) {
    const std::size_t start = received_.find('$');
    const std::size_t end = received_.find('#', start);
    if (end != std::string::npos && end + 3 <= received_.size()) {
      std::string body = decoded(std::string_view(received_).substr(start + 1, end - start - 1));
      received_.erase(0, end + 3);
      ::send(socket_.get(), "+", 1, MSG_NOSIGNAL);  // after its last packet the stub may be gone
      return body;
    }
    throw_if_interrupted();
    if (Clock::now() > deadline_) throw TimedOut{};
    pollfd watched[] = {{socket_.get(), POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}};
    if (poll(watched, std::size(watched), 50) <= 0 || watched[0].revents == 0) continue;
    char buffer[1 << 14];
    const ssize_t count = ::read(socket_.get(), buffer, sizeof buffer);
    if (count <= 0) throw Disconnected{};
    received_.append(buffer, count);
  }
}

}  // namespace xtc::host::watch
