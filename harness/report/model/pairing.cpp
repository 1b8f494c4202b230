#include "harness/report/model/pairing.hpp"

namespace xtc::report {

void pair_against(Report& report, const std::string& substrate) {
  std::map<Key, const Result*> baselines;
  for (const Result& result : report.results) {
    const Key& key = result.key;
    if (key.substrate != substrate) continue;
    baselines.emplace(key, &result);
    baselines.emplace(Key{key.name, key.target, substrate, ""}, &result);
  }
  for (Result& result : report.results) {
    const Key& key = result.key;
    if (key.substrate == substrate) continue;
    auto found = baselines.find({key.name, key.target, substrate, key.poller});
    if (found == baselines.end()) found = baselines.find({key.name, key.target, substrate, ""});
    if (found == baselines.end()) continue;
    const Result& baseline = *found->second;
    if (baseline.emulated != result.emulated) continue;
    if (const auto ratio = paired_ratio(result.samples, baseline.samples)) {
      result.against = PairedRatio{substrate, baseline.key.poller, *ratio};
    }
  }
}

}  // namespace xtc::report
