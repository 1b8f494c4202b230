#pragma once

#include <string>
#include <vector>

#include "harness/report/compare/comparison.hpp"
#include "harness/report/formats/document.hpp"

namespace xtc::report {

std::vector<std::string> comparison_formats();

// `format` is one of those.
std::string show(const Comparison& comparison, const std::string& format, Colour colour);

// What the table, Markdown and HTML formats say.
Document readable(const Comparison& comparison);
// "FAILED. Rows: 1 regression, 40 unchanged.", in the tone of the outcome.
Text outcome_of(const Comparison& comparison);
// "was 4.90 ns, now 5.40 ns: 1.102 (1.080 to 1.125)"
std::string summary_of(const Change& change);

}  // namespace xtc::report
