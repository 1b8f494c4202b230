// The table of harness/protocol/object_facts.hpp, as assembly for any target.
#pragma once

#include <string>
#include <vector>

#include "harness/protocol/object_facts.hpp"

namespace xtc::host {

using protocol::Topic;

struct Fact {
  Topic topic;
  std::string text = {};
  std::string symbol = "0";  // gives the address
  std::uint64_t size = 0;
  std::uintptr_t claims = 0;
};
using Facts = std::vector<Fact>;

std::string fact_table(const Facts& facts, bool is_elf);

}  // namespace xtc::host
