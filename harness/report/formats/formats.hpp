#pragma once

#include <string>

#include "harness/report/formats/document.hpp"
#include "harness/report/model.hpp"

// The ways to show a report. Each is one file in this folder and one line in formats.cpp.
namespace xtc::report {

// What the terminal gets: the checks by target and substrate, the costs, the warnings, and each
// failure with the command that reruns it.
std::string to_table(const Report& report, Colour colour);
// A plain Google Benchmark file with one row per name, for dashboards.
std::string to_medians(const Report& report);

}  // namespace xtc::report
