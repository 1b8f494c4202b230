#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "harness/report/formats/document.hpp"
#include "harness/report/model/report.hpp"
#include "harness/utility/text.hpp"

// The ways to show a report. Each is one file in this folder and one line in formats.cpp.
namespace xtc::report {

std::vector<std::string> report_formats();
// `format` is one of those.
std::string show(const Report& report, const std::string& format, Colour colour);

// What the terminal gets: the checks by target and substrate, the costs, the warnings, and each
// failure with the command that reruns it.
std::string to_table(const Report& report, Colour colour);
// The table if it fits a screen; else the matrix, what needs action, and some or all of the costs.
enum class Costs { headline, all };
std::string to_summary(const Report& report, Costs costs, Colour colour);
std::string to_markdown(const Report& report);
std::string to_html(const Report& report);
std::string to_junit(const Report& report);
std::string to_csv(const Report& report);
// A plain Google Benchmark file with one row per name, for dashboards.
std::string to_medians(const Report& report);

template <class Subject>
class FormatTable {
 public:
  struct Format {
    const char* name;
    std::string (*show)(const Subject&, Colour);
  };

  FormatTable(std::initializer_list<Format> formats) : formats_(formats) {}

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(formats_.size());
    for (const Format& format : formats_) names.emplace_back(format.name);
    return names;
  }

  std::string show(const Subject& subject, const std::string& name, Colour colour) const {
    for (const Format& format : formats_) {
      if (name == format.name) return format.show(subject, colour);
    }
    throw InputError("there is no format called " + name + "; --format takes " +
                     join(names(), ", "));
  }

 private:
  std::vector<Format> formats_;
};

}  // namespace xtc::report
