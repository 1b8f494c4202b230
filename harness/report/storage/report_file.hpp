#pragma once

#include <string>
#include <string_view>

#include "harness/report/model/report.hpp"

// The report as JSON: a Google Benchmark file with one more key, "xtc".
namespace xtc::report {

std::string to_json(const Report& report);

// Takes a report of ours or a plain Google Benchmark file. `file` names the text in messages.
Report parse_report(std::string_view text, const std::string& file);
Report load_report(const std::string& path);

// Writes a fresh run's report, without this machine's host name, user name and absolute paths.
void save_report(Report report, const std::string& path);

}  // namespace xtc::report
