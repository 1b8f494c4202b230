#include "harness/guest/check.hpp"

namespace xtc::guest {
namespace {

std::vector<Check>& check_registry() {
  static std::vector<Check> all;
  return all;
}

}  // namespace

bool add_check(const Check& check) noexcept {
  check_registry().push_back(check);
  return true;
}

const std::vector<Check>& checks() { return check_registry(); }

}  // namespace xtc::guest
