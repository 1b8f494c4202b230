#include <algorithm>
#include <cmath>

#include "harness/utility/error.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace xtc {

bool JsonValue::boolean() const {
  require(Type::boolean);
  return number_ != 0;
}

double JsonValue::number() const {
  require(Type::number);
  return number_;
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const double value = number();
  constexpr double exact_limit = 0x1p53;
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > std::min(static_cast<double>(most), exact_limit)) {
    fail("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return static_cast<std::int64_t>(value);
}

const std::string& JsonValue::string() const {
  require(Type::string);
  return string_;
}

std::vector<std::string> JsonValue::strings() const {
  std::vector<std::string> values;
  for (const JsonValue* item : items()) values.push_back(item->string());
  return values;
}

const JsonValue::Children& JsonValue::items() const {
  require(Type::array);
  return children_;
}

const JsonValue::Children& JsonValue::members() const {
  require(Type::object);
  return children_;
}

const JsonValue* JsonValue::find(std::string_view key) const {
  for (const JsonValue* member : members()) {
    if (member->key_ == key) return member->type_ == Type::null ? nullptr : member;
  }
  return nullptr;
}

const JsonValue& JsonValue::at(std::string_view key) const {
  const JsonValue* member = find(key);
  if (member == nullptr) fail('"' + std::string(key) + "\" is missing");
  return *member;
}

std::string JsonValue::string_or(std::string_view key, const std::string& fallback) const {
  const JsonValue* member = find(key);
  return member != nullptr ? member->string() : fallback;
}

bool JsonValue::flag_or(std::string_view key, bool fallback) const {
  const JsonValue* member = find(key);
  return member != nullptr ? member->boolean() : fallback;
}

const JsonValue::Children& JsonValue::items_of(std::string_view key) const {
  static const Children none;
  const JsonValue* member = find(key);
  return member != nullptr ? member->items() : none;
}

void JsonValue::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const JsonValue* member : members()) {
    if (std::ranges::find(keys, member->key_) != keys.end()) continue;
    member->fail("unknown key; the valid keys are " + join({keys.begin(), keys.end()}, ", "));
  }
}

void JsonValue::fail(const std::string& problem) const {
  throw InputError(printable(place() + ": " + problem));
}

void JsonValue::require(Type type) const {
  static constexpr const char* names[] = {"null",     "true or false", "a number",
                                          "a string", "an array",      "an object"};
  if (type_ == type) return;
  fail(std::string("expected ") + names[static_cast<int>(type)] + ", found " +
       names[static_cast<int>(type_)]);
}

std::string JsonValue::place() const {
  if (parent_ == nullptr) return key_;
  const bool top_level = parent_->parent_ == nullptr;
  const std::string above = parent_->place() + (top_level ? ": " : "");
  if (parent_->is_object()) return above + (top_level ? "" : ".") + shortened(key_);
  const auto index = std::ranges::find(parent_->children_, this) - parent_->children_.begin();
  return above + '[' + std::to_string(index) + ']';
}

}  // namespace xtc
