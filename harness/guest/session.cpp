#include "harness/guest/session.hpp"

#include <cstdlib>

#include "harness/guest/system/system.hpp"

namespace xtc::guest {

void Session::send(const protocol::Reply& reply) const { write_output(format(reply)); }

Session& session() {
  static Session current;
  return current;
}

void abandon(const protocol::Verdict& verdict) {
  session().send(verdict);
  std::_Exit(verdict.status == protocol::Status::skip ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace xtc::guest
