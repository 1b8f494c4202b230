#include "harness/guest/check.hpp"

namespace xtc::guest {
namespace {

std::vector<Check>& registry() {
  static std::vector<Check> all;
  return all;
}

}  // namespace

bool add_check(const Check& check) noexcept {
  registry().push_back(check);
  return true;
}

const std::vector<Check>& checks() { return registry(); }

}  // namespace xtc::guest
