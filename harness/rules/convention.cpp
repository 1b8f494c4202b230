#include "harness/rules/convention.hpp"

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

void Registers::add(std::string name, std::size_t size, Role role) {
  const std::size_t offset = all_.empty() ? 0 : all_.back().offset + all_.back().size;
  all_.push_back({std::move(name), offset, size, role});
}

}  // namespace xtc::rules
