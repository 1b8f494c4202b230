#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "harness/utility/error.hpp"
#include "harness/utility/json_input.hpp"
#include "harness/utility/text.hpp"

namespace xtc {

// Receives the parser's events. Limits are enforced as the text is read, so that a file past one
// costs no more than a file at it.
class JsonBuilder final : public nlohmann::json::json_sax_t {
 public:
  JsonBuilder(std::deque<JsonValue>& values, const std::string& file)
      : values_(values), file_(file), key_(file) {}

  bool null() override { return add_scalar(Type::null, 0); }
  bool boolean(bool value) override { return add_scalar(Type::boolean, value ? 1 : 0); }
  bool number_integer(number_integer_t value) override {
    return add_scalar(Type::number, static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add_scalar(Type::number, static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t&) override {
    return add_scalar(Type::number, value);
  }
  bool string(string_t& value) override {
    add(Type::string).string_ = value;
    return true;
  }
  bool binary(binary_t&) override { return false; }
  bool key(string_t& value) override {
    key_ = value;
    return true;
  }
  bool start_object(std::size_t) override { return open(Type::object); }
  bool start_array(std::size_t) override { return open(Type::array); }
  bool end_object() override {
    refuse_repeated_keys(*open_.back());
    return end_array();
  }
  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t position, const std::string&,
                   const nlohmann::json::exception& error) override {
    // The text opens with "[json.exception.kind.number] ", and may quote a token of any length.
    const std::string_view what = error.what();
    std::string problem = shortened(what.substr(what.find("] ") + 2), 300);
    if (!problem.starts_with("parse error at")) problem += " at byte " + std::to_string(position);
    throw InputError(printable(file_ + ": not valid JSON: " + problem));
  }

 private:
  using Type = JsonValue::Type;

  JsonValue& add(Type type) {
    if (values_.size() == max_json_values) past_limit(max_json_values, "values");
    JsonValue& value = values_.emplace_back();
    value.type_ = type;
    value.key_ = std::exchange(key_, {});
    if (!open_.empty()) {
      value.parent_ = open_.back();
      open_.back()->children_.push_back(&value);
    }
    return value;
  }

  bool add_scalar(Type type, double number) {
    add(type).number_ = number;
    return true;
  }

  bool open(Type type) {
    if (open_.size() == max_json_depth) past_limit(max_json_depth, "levels of nesting");
    open_.push_back(&add(type));
    return true;
  }

  [[noreturn]] void past_limit(std::size_t limit, const char* what) const {
    throw InputError(file_ + ": past the limit of " + std::to_string(limit) + ' ' + what);
  }

  // Keeping either value would silently drop the other.
  void refuse_repeated_keys(const JsonValue& object) {
    by_key_ = object.children_;
    std::ranges::sort(by_key_, {}, &JsonValue::key_);
    const auto repeated = std::ranges::adjacent_find(by_key_, {}, &JsonValue::key_);
    if (repeated != by_key_.end()) (*repeated)->fail("this key is given twice");
  }

  std::deque<JsonValue>& values_;
  const std::string& file_;
  std::string key_;  // of the next value
  std::vector<JsonValue*> open_;
  JsonValue::Children by_key_;
};

JsonDocument::JsonDocument(std::string_view text, const std::string& file, Comments comments) {
  if (text.empty()) throw InputError(file + ": the file is empty");
  // The parser would take a zero byte for the end of the text.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(file + ": not UTF-8 text: byte " + std::to_string(zero + 1) +
                     " is zero (if the file is UTF-16, save it as UTF-8)");
  }
  JsonBuilder builder(values_, file);
  nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                            comments == Comments::allowed);
}

}  // namespace xtc
