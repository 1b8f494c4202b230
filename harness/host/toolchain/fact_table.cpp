#include "harness/host/toolchain/fact_table.hpp"

#include <fmt/format.h>

namespace xtc::host {

std::string fact_table(const Facts& facts, bool is_elf) {
  std::string rows = ".data\n.balign 8\n.globl xtc_object_facts\nxtc_object_facts:\n";
  std::string texts;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const Fact& fact = facts[i];
    rows += fmt::format(".dc.a {}, .Ltext{}, {}, {}, {}\n", fmt::underlying(fact.topic), i,
                        fact.symbol, fact.size, fact.claims);
    texts += fmt::format(".Ltext{}: .byte ", i);
    for (const unsigned char byte : fact.text) texts += fmt::format("{}, ", unsigned{byte});
    texts += "0\n";
  }
  rows += fmt::format(".dc.a {}\n", fmt::underlying(Topic::end));
  return rows + texts + (is_elf ? ".section .note.GNU-stack, \"\", %progbits\n" : "");
}

}  // namespace xtc::host
