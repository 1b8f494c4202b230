#include "harness/rules/convention.hpp"

#include <algorithm>

namespace xtc::rules {

Registers& Registers::named(std::initializer_list<const char*> names, std::size_t size, Role role) {
  for (const char* name : names) add(name, size, role);
  return *this;
}

Registers& Registers::numbered(const char* prefix, int first, int last, std::size_t size,
                               Role role) {
  for (int number = first; number <= last; ++number) {
    add(prefix + std::to_string(number), size, role);
  }
  return *this;
}

bool Registers::has(Role role) const { return std::ranges::count(all_, role, &Register::role) > 0; }

const Register& Registers::operator[](std::string_view name) const {
  return all_.at(std::ranges::find(all_, name, &Register::name) - all_.begin());
}

void Registers::add(std::string name, std::size_t size, Role role) {
  const std::size_t offset = all_.empty() ? 0 : all_.back().offset + all_.back().size;
  all_.push_back({std::move(name), offset, size, role});
}

}  // namespace xtc::rules
