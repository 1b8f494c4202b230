#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/sections.hpp"

namespace xtc::report {

// Failures come last, where a terminal leaves them in view.
std::string to_table(const Report& report, Colour colour) {
  Document document;
  for (const auto section :
       {matrix_section, exemptions_section, emulated_costs_section, instructions_section,
        native_costs_section, warnings_section, failures_section, verdict_section}) {
    append(document, section(report));
  }
  return render_terminal(document, colour);
}

}  // namespace xtc::report
