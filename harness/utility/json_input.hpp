#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

// Reads the JSON that users hand us. Every failure is an InputError that names the file and the
// place, as in: mine.json: targets.arm.sources[1]: expected a string, found a number
//
// nlohmann/json parses, but its own tree is not used: a value there does not know its place, and a
// repeated key silently replaces the first.
namespace xtc {

inline constexpr std::size_t max_json_bytes = std::size_t{128} << 20;
inline constexpr std::size_t max_json_values = 5'000'000;
inline constexpr std::size_t max_json_depth = 64;

class JsonValue {
 public:
  using Children = std::vector<const JsonValue*>;

  bool is_object() const { return type_ == Type::object; }

  // Each of these fails when the value is of another type.
  bool boolean() const;
  double number() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  const std::string& string() const;
  std::vector<std::string> strings() const;
  const Children& items() const;    // of an array
  const Children& members() const;  // of an object, in the file's order; each has a key()
  const std::string& key() const { return key_; }

  // An object's member. find() gives nullptr when it is missing or null; at() fails.
  const JsonValue* find(std::string_view key) const;
  const JsonValue& at(std::string_view key) const;
  // Members that may be missing or null.
  std::string string_or(std::string_view key, const std::string& fallback = "") const;
  bool flag_or(std::string_view key, bool fallback) const;
  const Children& items_of(std::string_view key) const;
  // Fails on the first member that is not one of these, and lists them.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  // Reports a problem with this value.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  friend class JsonBuilder;
  enum class Type { null, boolean, number, string, array, object };

  void require(Type type) const;
  std::string place() const;

  Type type_ = Type::null;
  double number_ = 0;
  std::string string_;
  std::string key_;  // the root's is the name of the file
  const JsonValue* parent_ = nullptr;
  Children children_;
};

enum class Comments { refused, allowed };

// Owns a file's values. A byte order mark and CRLF are accepted; a repeated key is not.
class JsonDocument {
 public:
  // `file` names the text in messages.
  JsonDocument(std::string_view text, const std::string& file, Comments comments);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  const JsonValue& root() const { return values_.front(); }

 private:
  std::deque<JsonValue> values_;
};

}  // namespace xtc
