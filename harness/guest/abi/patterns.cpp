#include "harness/guest/abi/patterns.hpp"

#include <algorithm>
#include <cstring>

namespace xtc::guest::abi {
namespace {

std::vector<std::string> switchers;

bool takes_pattern(const Register& r) {
  return r.role != Role::reserved && r.role != Role::loosely_reserved;
}

}  // namespace

void fill(Word begin, Word end, std::uint32_t pattern) {
  begin = (begin + 3) & ~Word{3};
  if (begin < end) std::fill_n(&at<std::uint32_t>(begin), (end - begin) / 4, pattern);
}

int number_next_switch(const std::string& from) {
  switchers.push_back(from);
  return static_cast<int>(switchers.size());
}

void plant_patterns(Snapshot& departure, int switch_number) {
  for (const Register& r : convention().registers) {
    if (takes_pattern(r)) write_pattern(&departure.registers[r.offset], r, switch_number);
  }
}

std::optional<Owner> owner_of(const unsigned char* bytes, const Register& found_in) {
  const int latest = static_cast<int>(switchers.size());
  // A field's few values recur, so only the latest switch can be told by them.
  const int earliest = found_in.role == Role::field ? latest : 1;
  for (int number = latest; number >= earliest; --number) {
    for (const Register& r : convention().registers) {
      if (!takes_pattern(r) || r.size != found_in.size) continue;
      unsigned char planted[16];
      write_pattern(planted, r, number);
      if (std::memcmp(planted, bytes, r.size) == 0) return Owner{switchers[number - 1], &r, number};
    }
  }
  return std::nullopt;
}

}  // namespace xtc::guest::abi
