#include "harness/guest/identity.hpp"

#include "substrates/selected.hpp"

namespace xtc::guest {

protocol::Identity identity() {
  protocol::Identity self{substrates::Selected::name};
  if (!substrates::Selected::guarantees.fp_control) self.unpromised.emplace_back("abi/fp-control");
  return self;
}

bool switch_may_bring_stacks() {
  return []<class S = substrates::Selected>() {
    if constexpr (requires { S::has_destroy(); }) return S::has_destroy();
    return false;
  }();
}

}  // namespace xtc::guest
