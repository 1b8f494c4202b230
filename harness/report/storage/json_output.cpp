#include "harness/report/storage/json_output.hpp"

#include <utility>

namespace xtc::report {
namespace {

// A guest's message may hold any bytes.
std::string one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void dump(const Json& value, std::size_t depth, std::string& out) {
  constexpr std::size_t row_depth = 3;
  const bool flat = value.empty() || value.is_primitive() || depth == row_depth ||
                    (value.is_array() && value.front().is_number());
  if (flat) {
    out += one_line(value);
    return;
  }
  const char* separator = value.is_object() ? "{\n" : "[\n";
  for (auto child = value.begin(); child != value.end(); ++child) {
    out.append(std::exchange(separator, ",\n")).append(2 * (depth + 1), ' ');
    if (value.is_object()) {
      out += one_line(child.key()) + ": ";
      dump(*child, depth + 1, out);
    } else {
      out += one_line(*child);
    }
  }
  out.append("\n").append(2 * depth, ' ').append(value.is_object() ? "}" : "]");
}

}  // namespace

Json object_with_room_for(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

Json poller_json(const std::string& poller) { return poller.empty() ? Json() : Json(poller); }

Json key_json(const char* kind, const Key& key) {
  Json row;
  row[kind] = key.name;
  row["target"] = key.target;
  row["substrate"] = key.substrate;
  row["poller"] = poller_json(key.poller);
  return row;
}

Json interval_json(const Estimate& estimate) { return Json::array({estimate.low, estimate.high}); }

std::string dump_by_row(const Json& document) {
  std::string out;
  dump(document, 0, out);
  return out + '\n';
}

}  // namespace xtc::report
