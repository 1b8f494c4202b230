#include "harness/rules/defects.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace xtc::rules {
namespace {

using Names = std::vector<std::string>;

bool contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool follows(const std::string& name, const std::string& previous) {
  const std::size_t digits = previous.find_first_of("0123456789");
  if (digits == std::string::npos) return false;
  const long next = std::strtol(previous.c_str() + digits, nullptr, 10) + 1;
  return name == previous.substr(0, digits) + std::to_string(next);
}

// "rbx, r12-r15"
std::string in_ranges(const Names& names) {
  std::string ranges;
  for (std::size_t first = 0, last = 0; first < names.size(); first = ++last) {
    while (last + 1 < names.size() && follows(names[last + 1], names[last])) ++last;
    if (first > 0) ranges += ", ";
    ranges += names[first];
    if (last > first) ranges.append(last > first + 1 ? "-" : ", ").append(names[last]);
  }
  return ranges;
}

// Registers with the same symptom share a sentence, and the first stands for the others.
std::string sentence(const Defect& first, const std::vector<Defect>& all) {
  std::string words;
  if (first.is_register) {
    Names names;
    for (const Defect& other : all) {
      if (other.is_register && other.summary == first.summary) names.push_back(other.key);
    }
    words = in_ranges(names) + " ";
  }
  words += first.summary;
  if (!first.detail.empty()) words += " (" + first.detail + ")";
  return words;
}

}  // namespace

void Defects::add(Defect defect) {
  if (!has(defect.key)) all_.push_back(std::move(defect));
}

bool Defects::has(const std::string& key) const {
  return std::any_of(all_.begin(), all_.end(), [&](const Defect& d) { return d.key == key; });
}

void Defects::drop(const Defects& known) {
  std::erase_if(all_, [&](const Defect& defect) { return known.has(defect.key); });
}

std::string Defects::symptoms() const {
  std::string message;
  Names told;
  for (const Defect& defect : all_) {
    if (contains(told, defect.summary)) continue;
    told.push_back(defect.summary);
    if (!message.empty()) message += "; ";
    message += sentence(defect, all_);
  }
  return message;
}

std::string Defects::explain() const {
  std::string message = symptoms();
  Names told;
  for (const Defect& defect : all_) {
    if (defect.rule.empty() || contains(told, defect.rule)) continue;
    told.push_back(defect.rule);
    message.append(". ").append(convention_->document).append(": ").append(defect.rule);
  }
  return message;
}

std::vector<std::string> Defects::lost_registers() const {
  Names lost;
  for (const Register& known : convention_->registers) {
    if (has(known.name) && !contains(lost, known.name)) lost.push_back(known.name);
  }
  return lost;
}

std::string hex(std::uint64_t value) {
  char digits[16];
  return std::string("0x").append(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

}  // namespace xtc::rules
