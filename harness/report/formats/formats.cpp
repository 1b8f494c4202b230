#include "harness/report/formats/formats.hpp"

namespace xtc::report {
namespace {

template <std::string (*Write)(const Report&)>
std::string colourless(const Report& report, Colour) {
  return Write(report);
}

const FormatTable<Report> formats{
    {"table", to_table},           {"markdown", colourless<to_markdown>},
    {"html", colourless<to_html>}, {"junit", colourless<to_junit>},
    {"csv", colourless<to_csv>},   {"medians", colourless<to_medians>},
};

}  // namespace

std::vector<std::string> report_formats() { return formats.names(); }

std::string show(const Report& report, const std::string& format, Colour colour) {
  return formats.show(report, format, colour);
}

}  // namespace xtc::report
