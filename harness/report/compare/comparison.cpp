#include "harness/report/compare/comparison.hpp"

#include <algorithm>

namespace xtc::report {

std::string_view name_of(Metric metric) {
  if (metric == Metric::check) return "check";
  return metric == Metric::time ? "time" : "instructions";
}

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::regression: return "regression";
    case Verdict::refused: return "refused";
    case Verdict::unsure: return "unsure";
    case Verdict::still_failing: return "still failing";
    case Verdict::changed: return "changed";
    case Verdict::improvement: return "improvement";
    case Verdict::missing: return "missing";
    case Verdict::added: return "added";
    case Verdict::unchanged: return "unchanged";
    case Verdict::best: return "best";
    case Verdict::tied: return "tied";
    case Verdict::worse: return "worse";
  }
  return "";
}

std::size_t Comparison::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(changes, verdict, &Change::verdict));
}

Exit Comparison::exit_status() const {
  if (count(Verdict::regression) > 0) return Exit::failed;
  return inconclusive ? Exit::inconclusive : Exit::ok;
}

double CompareOptions::threshold_for(Metric judged) const {
  if (judged == Metric::time) return threshold.value_or(0.05);
  return metric == judged ? threshold.value_or(0) : 0;
}

}  // namespace xtc::report
