#include "harness/rules/defects.hpp"

#include <algorithm>
#include <charconv>

#include "harness/rules/register_ranges.hpp"

namespace xtc::rules {
namespace {

using Names = std::vector<std::string>;

bool contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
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
