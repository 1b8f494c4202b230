// What a waiting fiber or process keeps resident.
#include "harness/guest/workloads/loop_parking.hpp"
#include "harness/guest/workloads/support.hpp"

namespace xtc::guest {
namespace {

void spawn_parked_fiber(xtc_loop_t* loop, std::uint64_t& parked) {
  const auto wait = [](void* count) -> std::intptr_t {
    ++*static_cast<std::uint64_t*>(count);
    return xtc_park(-1);
  };
  require_spawned(xtc_async(loop, wait, &parked, nullptr));
}

void spawn_receiving_process(xtc_loop_t* loop, std::uint64_t& parked) {
  const auto wait = [](void* count) {
    ++*static_cast<std::uint64_t*>(count);
    void* message = nullptr;
    xtc_recv(&message, nullptr, -1);
  };
  require_spawned(xtc_proc_spawn(loop, wait, &parked, nullptr, nullptr));
}

WORKLOAD("memory/parked", .unit = "bytes", .per = "fiber", .native_only = true) {
  measure_footprint<LoopParking<spawn_parked_fiber>>(run);
}

WORKLOAD("memory/process", .unit = "bytes", .per = "process", .native_only = true) {
  measure_footprint<LoopParking<spawn_receiving_process>>(run);
}

}  // namespace
}  // namespace xtc::guest
