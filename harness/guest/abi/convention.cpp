#include "harness/guest/abi/convention.hpp"

#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {

Registers& Registers::named(std::initializer_list<const char*> names, std::size_t size, Role role) {
  for (const char* name : names) add(name, size, role);
  return *this;
}

Registers& Registers::numbered(const char* prefix, int first, int last, std::size_t size,
                               Role role) {
  for (int number = first; number <= last; ++number) add(text("%s%d", prefix, number), size, role);
  return *this;
}

void Registers::add(std::string name, std::size_t size, Role role) {
  const std::size_t offset = all_.empty() ? 0 : all_.back().offset + all_.back().size;
  REQUIRE_GE(sizeof(Snapshot::registers), offset + size);
  all_.push_back({std::move(name), offset, size, role});
}

}  // namespace xtc::guest::abi
