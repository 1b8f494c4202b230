#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "harness/report/model/report.hpp"

// What the writers of JSON share.
namespace xtc::report {

using Json = nlohmann::ordered_json;

// Growing an ordered object copies its members, and all that they hold.
Json object_with_room_for(std::size_t members);

template <class Row, class Convert>
Json array_of(const std::vector<Row>& rows, Convert convert) {
  Json array = Json::array();
  for (const Row& row : rows) array.push_back(convert(row));
  return array;
}

// Opens a row with its key; `kind` is "check" or "workload".
Json key_json(const char* kind, const Key& key);
Json poller_json(const std::string& poller);
Json interval_json(const Estimate& estimate);

// Indented down to the rows, each of which takes one line: a changed row is one line of a diff.
std::string dump_by_row(const Json& document);

}  // namespace xtc::report
