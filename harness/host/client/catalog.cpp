#include "harness/host/client/catalog.hpp"

#include <fmt/format.h>

#include "harness/host/selection/subjects.hpp"
#include "harness/host/toolchain/guest_build.hpp"
#include "harness/host/toolchain/installation.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {

Catalog catalog_of(const Runner& runner, const std::string& guest) {
  const Invocation invocation = runner.invocation(guest);
  try {
    return Guest(invocation).describe(std::chrono::minutes(1));
  } catch (const GuestFailure& failure) {
    throw InconclusiveError(
        fmt::format("a guest does not start: {} {}", shell_line(invocation.words), failure.what()));
  }
}

Catalog host_catalog() {
  const auto describe = [](const std::string& kind) {
    return catalog_of(*native_runner(),
                      native_guest_folder() / guest_name(host_target(), kind, GuestSet::full));
  };
  Catalog catalog = describe(host_target().substrates.front());
  append(catalog.workloads, describe("peers").workloads);
  return catalog;
}

Words peers_in(const Catalog& catalog) {
  Words peers;
  for (const protocol::WorkloadInfo& workload : catalog.workloads) {
    if (!workload.substrate.empty() && workload.substrate != stackless_substrate) {
      add_once(peers, workload.substrate);
    }
  }
  return peers;
}

}  // namespace xtc::host
