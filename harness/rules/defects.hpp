// What the inspections found, and the words for it.
#pragma once

#include <string>
#include <vector>

#include "harness/rules/convention.hpp"

namespace xtc::rules {

struct Defect {
  std::string key;      // a register's name, or any word for the kind of defect
  std::string summary;  // for a register, it follows the name: "came back as zero"
  std::string detail{};
  std::string rule{};
  bool is_register = false;
};

class Defects {
 public:
  explicit Defects(const Convention& convention) : convention_(&convention) {}

  // Keeps the first for each key: the later ones tend to be its consequences.
  void add(Defect defect);
  bool has(const std::string& key) const;
  bool empty() const { return all_.empty(); }

  // Drops those whose keys `known` has.
  void drop(const Defects& known);

  std::string symptoms() const;
  std::string explain() const;  // the symptoms, then the rules that they break
  std::vector<std::string> lost_registers() const;

 private:
  const Convention* convention_;
  std::vector<Defect> all_;
};

std::string hex(std::uint64_t value);

}  // namespace xtc::rules
