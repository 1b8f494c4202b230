#include "harness/guest/abi/objects/facts.hpp"

#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {

std::vector<ObjectFact> facts_about(Topic topic) {
  std::vector<ObjectFact> facts;
  for (const ObjectFact* fact = xtc_object_facts; fact->topic != Topic::end; ++fact) {
    if (fact->topic == topic) facts.push_back(*fact);
  }
  return facts;
}

std::string listed(Topic topic) {
  constexpr std::size_t most = 4;
  const std::vector<ObjectFact> facts = facts_about(topic);
  std::string list;
  for (std::size_t i = 0; i < facts.size() && i < most; ++i) {
    list.append(i == 0 ? "" : ", ").append(facts[i].text);
  }
  return facts.size() > most ? list + text(" and %zu more", facts.size() - most) : list;
}

void require_objects() {
  if (facts_about(Topic::inspected).empty())
    skip("it reads the ELF objects of a switch of your own");
}

void require_all_read() {
  const std::string files = listed(Topic::unreadable);
  if (!files.empty()) skip("not judged: cannot read the objects in " + files);
}

}  // namespace xtc::guest::abi
