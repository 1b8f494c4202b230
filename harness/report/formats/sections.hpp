#pragma once

#include "harness/report/formats/document.hpp"
#include "harness/report/formats/overview.hpp"

// The parts of a readable report. Each is empty when the report has nothing for it.
namespace xtc::report {

Tone tone_of(Status status);
Notice notice_of(const Finding& finding, std::size_t most_names);
Document warnings_of(const std::vector<std::string>& warnings);

using Section = Document (*)(const Report&);
Document document_of(const Report& report, std::initializer_list<Section> sections);

Document verdict_section(const Report& report);
Document matrix_section(const Report& report);
Document failures_section(const Report& report);
Document exemptions_section(const Report& report);
Document native_costs_section(const Report& report);
Document emulated_costs_section(const Report& report);
Document instructions_section(const Report& report);
Document warnings_section(const Report& report);
Document targets_section(const Report& report);

}  // namespace xtc::report
