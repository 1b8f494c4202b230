#include "harness/rules/targets.hpp"

#include <map>

namespace xtc::rules {

const Convention* convention_of(std::string_view target) {
  static const std::map<std::string_view, const Convention& (*)()> all = {
      {"aarch64", aarch64_convention},   {"arm", arm_convention},
      {"i686", i686_convention},         {"loongarch64", loongarch64_convention},
      {"mips64el", mips64el_convention}, {"ppc", ppc_convention},
      {"ppc64", ppc64_convention},       {"ppc64le", ppc64le_convention},
      {"riscv64", riscv64_convention},   {"s390x", s390x_convention},
      {"sparc64", sparc64_convention},   {"win64", win64_convention},
      {"x86_64", x86_64_convention}};
  const auto found = all.find(target);
  return found == all.end() ? nullptr : &found->second();
}

}  // namespace xtc::rules
