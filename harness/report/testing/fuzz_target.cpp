// Any bytes are either refused as input, or give a report that everything else can take.
// libFuzzer calls this from ci/fuzz-report, and damage_test.cpp on every run of the tests.
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "harness/report/compare/show.hpp"
#include "harness/report/formats/formats.hpp"
#include "harness/report/model/merge.hpp"
#include "harness/report/model/privacy.hpp"
#include "harness/report/storage/report_file.hpp"

namespace xtc::report {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void exercise(const Report& report) {
  for (const std::string& format : report_formats()) show(report, format, Colour::off);

  const Comparison with_itself = compare(report, report, {});
  require(with_itself.exit_status() != Exit::failed, "a report is no worse than itself");
  for (const Comparison& comparison : {with_itself, compare({}, report, {}), rank(report, {})}) {
    for (const std::string& format : comparison_formats()) show(comparison, format, Colour::off);
  }

  if (report.plain) return;
  require(parse_report(to_json(report), "again") == report, "what is written is read back");
  require(merge({{"a", report}, {"b", report}}).results == report.results, "merging loses nothing");
  Report published = report;
  anonymise(published, {{"h"}, {"u"}, "/a b", {"/a b"}});
}

}  // namespace
}  // namespace xtc::report

// Returns -1 for an input that was refused, which tells libFuzzer not to keep it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace xtc;
  using namespace xtc::report;
  Report report;
  try {
    report = parse_report({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const InputError&) {
    return -1;
  }
  exercise(report);
  return 0;
}
