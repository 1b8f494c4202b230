#include "harness/report/formats/formats.hpp"
#include "harness/report/formats/sections.hpp"

namespace xtc::report {

// Failures come last, where a terminal leaves them in view.
std::string to_table(const Report& report, Colour colour) {
  return render_terminal(
      document_of(report,
                  {matrix_section, exemptions_section, emulated_costs_section, instructions_section,
                   native_costs_section, warnings_section, failures_section, verdict_section}),
      colour);
}

}  // namespace xtc::report
