// The request being served, and the way back to whoever made it.
#pragma once

#include <string>

#include "harness/protocol/protocol.hpp"

namespace xtc::guest {

struct Session {
  // Writes a reply out: for the host, or for a person who runs the guest by hand.
  std::string (*format)(const protocol::Reply&) = protocol::encode;
  std::string poller;
  protocol::Names waivers;
  protocol::Names ignored_registers;
  bool emulated = false;
  std::string warnings;
  bool expects_death = false;

  void send(const protocol::Reply& reply) const;
};

Session& session();

// Sends the verdict and ends the process without running destructors, since other fibers and
// threads may be anywhere.
[[noreturn]] void abandon(const protocol::Verdict& verdict);

}  // namespace xtc::guest
