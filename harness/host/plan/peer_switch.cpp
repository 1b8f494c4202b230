#include "harness/host/plan/peer_switch.hpp"

#include "harness/host/toolchain/installation.hpp"
#include "harness/host/toolchain/tools.hpp"

namespace xtc::host {

std::optional<Subject> switch_of_peer(const Subject& peer) {
  if (peer.kind != Subject::Kind::peer || peer.substrate != "boost-context") return std::nullopt;
  if (!peer.named && !missing_from(tools_for(*peer.target, {.compiles = true})).empty()) {
    return std::nullopt;
  }
  UserSwitch boost{.name = peer.substrate,
                   .shape = find_shape("fcontext"),
                   .folder = native_guest_folder(),
                   .options = {"--substrate", peer.substrate}};
  boost.common.sources = {"boost-context.a"};
  return Subject{peer.target, peer.substrate, Subject::Kind::peer_switch, peer.named,
                 std::make_shared<UserSwitch>(boost)};
}

}  // namespace xtc::host
