// xtc-onetbb-tree THREADS: prints the wall and CPU nanoseconds of tree/group on oneTBB. It is a
// program of its own because oneTBB cannot be linked statically, as guests are.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>

#include "harness/guest/jobs/tree.hpp"

namespace {

struct Group : tbb::task_group {
  void spawn(auto body) { run(body); }
};

}  // namespace

int main(int count, char** arguments) try {
  namespace tree = xtc::guest::tree;
  if (count != 2) return 2;
  const std::clock_t cpu_before = std::clock();
  const auto before = std::chrono::steady_clock::now();
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                    std::stoul(arguments[1]));
  if (tree::sum_by_groups<Group>(0, tree::leaves) != tree::sum) return 1;
  const std::chrono::nanoseconds wall = std::chrono::steady_clock::now() - before;
  std::printf("%lld %lld\n", static_cast<long long>(wall.count()),
              static_cast<long long>(std::clock() - cpu_before) * (1'000'000'000 / CLOCKS_PER_SEC));
  return 0;
} catch (...) {
  return 1;
}
