#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/report/formats/document.hpp"
#include "harness/report/formats/overview.hpp"

// The pieces of the HTML format. They return markup; only `body` below takes any.
namespace xtc::report {

extern const char* const stylesheet;  // style.css

// Safe as an element's content and as a quoted attribute.
std::string html_escaped(std::string_view text);
const char* html_class(Tone tone);

// A whole file. It has no script and forbids the browser to fetch anything.
std::string html_page(std::string_view title, std::string_view subtitle, std::string_view body);

// Bars with intervals beside each substrate's guarantees, one chart for each native group.
std::string html_cost_charts(const std::vector<CostGroup>& groups, const Matrix& matrix);

// One line chart for each family of workloads, such as yield/2 and yield/1000.
std::string html_scaling_charts(const std::vector<CostGroup>& groups);

// The class that gives a substrate one colour in every chart.
std::string html_series_class(const std::string& substrate);

}  // namespace xtc::report
