#include "harness/report/formats/formats.hpp"
#include "harness/report/storage/benchmark_writer.hpp"

namespace xtc::report {

std::string to_medians(const Report& report) {
  return dump_by_row(benchmark_file(report, Repetitions::median_only));
}

}  // namespace xtc::report
