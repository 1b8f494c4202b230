#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "harness/report/model/report.hpp"

// What the writers of JSON share.
namespace xtc::report {

using Json = nlohmann::ordered_json;

// Opens a row with its key; `kind` is "check" or "workload".
Json key_json(const char* kind, const Key& key);
Json interval_json(const Estimate& estimate);

// Indented down to the rows, each of which takes one line: a changed row is one line of a diff.
std::string dump_by_row(const Json& document);

}  // namespace xtc::report
