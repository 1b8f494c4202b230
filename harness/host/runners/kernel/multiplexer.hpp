// A thread that joins a virtual machine's console to any number of relays, each a session.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "harness/host/system/descriptor.hpp"
#include "harness/protocol/frames.hpp"

namespace xtc::host {

class Multiplexer {
 public:
  // Listens there. The first to connect must be the machine.
  explicit Multiplexer(const std::filesystem::path& socket);
  ~Multiplexer();
  Multiplexer(const Multiplexer&) = delete;
  Multiplexer& operator=(const Multiplexer&) = delete;

  // The kernel's release, once its init is ready for sessions.
  std::optional<std::string> release() const;
  // The end of what the kernel has printed.
  std::string console_text() const;

 private:
  struct Connection {
    Descriptor socket;
    protocol::FrameReader reader = {};
  };

  void serve();
  bool read_from(int session, Connection& connection);
  void take_from_machine(const protocol::Frame& frame);

  Descriptor listener_;
  // By session, and the machine is 0. Only the thread uses it.
  std::map<int, Connection> connections_;
  mutable std::mutex mutex_;  // for the next two
  std::optional<std::string> release_;
  std::string console_text_;
  std::thread thread_;
};

}  // namespace xtc::host
