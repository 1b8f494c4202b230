#include "harness/host/runners/kernel/multiplexer.hpp"

#include <poll.h>

#include <vector>

#include "harness/host/runners/kernel/local_socket.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

using protocol::Frame;
using protocol::send_frame;

Multiplexer::Multiplexer(const std::filesystem::path& socket)
    : listener_(local_socket(socket.native(), bind)) {
  if (listen(listener_.get(), SOMAXCONN) != 0) {
    throw InconclusiveError("cannot listen at " + socket.string() + ": give a shorter TMPDIR");
  }
  thread_ = std::thread([this] { serve(); });
}

Multiplexer::~Multiplexer() {
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

std::optional<std::string> Multiplexer::release() const {
  const std::lock_guard lock(mutex_);
  return release_;
}

std::string Multiplexer::console_text() const {
  const std::lock_guard lock(mutex_);
  return console_text_;
}

void Multiplexer::serve() {
  int next_session = 0;
  for (;;) {
    std::vector<pollfd> watched = {{listener_.get(), POLLIN, 0}};
    for (const auto& [session, connection] : connections_)
      watched.push_back({connection.socket.get(), POLLIN, 0});
    poll(watched.data(), watched.size(), -1);
    if ((watched.front().revents & POLLHUP) != 0) return;

    auto event = watched.begin() + 1;
    for (auto connection = connections_.begin(); connection != connections_.end();) {
      const bool open = event++->revents == 0 || read_from(connection->first, connection->second);
      connection = open ? std::next(connection) : connections_.erase(connection);
    }
    if (watched.front().revents != 0) {
      Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      connections_.emplace(next_session++, Connection{std::move(socket)});
    }
    if (!connections_.contains(0)) {
      // The machine is gone. Its last words go to each relay, which then sees its socket close.
      for (const auto& [session, connection] : connections_) {
        send_frame(connection.socket.get(), {session, Frame::errors, console_text()});
      }
      connections_.clear();
    }
  }
}

// False once the other end has closed.
bool Multiplexer::read_from(int session, Connection& connection) {
  if (session == 0) {
    return connection.reader.read(connection.socket.get(),
                                  [&](const Frame& frame) { take_from_machine(frame); });
  }
  const auto tell_machine = [&](const Frame& frame) {
    if (!connections_.contains(0)) return;
    send_frame(connections_.at(0).socket.get(), {session, frame.kind, frame.bytes});
  };
  if (connection.reader.read(connection.socket.get(), tell_machine)) return true;
  tell_machine({session, Frame::stop});
  return false;
}

void Multiplexer::take_from_machine(const Frame& frame) {
  if (frame.session != 0) {
    if (connections_.contains(frame.session))
      send_frame(connections_.at(frame.session).socket.get(), frame);
    return;
  }
  constexpr std::size_t kept_bytes = 4000;
  const std::lock_guard lock(mutex_);
  if (frame.kind == Frame::ready) {
    release_ = frame.bytes;
    console_text_.clear();
    return;
  }
  console_text_ += frame.bytes + '\n';
  if (console_text_.size() > kept_bytes) console_text_.erase(0, console_text_.size() - kept_bytes);
}

}  // namespace xtc::host
