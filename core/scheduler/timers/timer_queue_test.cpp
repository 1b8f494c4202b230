#include "core/scheduler/timers/timer_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

namespace xtc::core {
namespace {

// A multimap keeps equal keys in the order of insertion, as the queue must.
TEST(TimerQueue, AgreesWithAnOrderedMap) {
  std::mt19937 random(1);
  std::vector<TimerNode> nodes(300);
  std::multimap<Deadline, TimerNode*> model;
  TimerQueue queue;

  Deadline time = 0;
  int fired = 0;
  for (int step = 0; step < 100'000; ++step) {
    TimerNode& node = nodes[random() % nodes.size()];
    if (node.timer_is_set()) {
      queue.remove(node);
      model.erase(std::ranges::find_if(model, [&](auto& entry) { return entry.second == &node; }));
    } else {
      const Deadline deadline = time + static_cast<Deadline>(random() % 50);
      ASSERT_TRUE(queue.add(node, deadline));
      model.emplace(deadline, &node);
    }
    ASSERT_EQ(queue.empty(), model.empty());
    ASSERT_LE(queue.earliest(), model.empty() ? never : model.begin()->first);
    if (random() % 20 != 0) continue;

    ++time;
    queue.shrink(0);
    for (; !model.empty() && model.begin()->first <= time; model.erase(model.begin()), ++fired) {
      ASSERT_EQ(queue.first_due(time), model.begin()->second);
      queue.remove(*model.begin()->second);
    }
    ASSERT_EQ(queue.first_due(time), nullptr);
    ASSERT_GT(queue.earliest(), time) << "the loop would spin";
  }
  EXPECT_GT(fired, 1000);
}

}  // namespace
}  // namespace xtc::core
