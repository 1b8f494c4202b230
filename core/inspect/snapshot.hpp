// A copy of what each task is doing. Each loop's part is of one moment; the loops are not stopped.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

struct TaskRecord {
  enum class Activity { unstarted, ready, running, waiting };

  std::string name;
  const xtc_loop_t* loop = nullptr;  // null until a loop of its executor takes it
  bool is_fiber = false;
  Activity activity = Activity::ready;
  // While it is waiting.
  WaitKind kind = WaitKind::sleep;
  std::uintptr_t subject = 0;
  Handle blocker{};  // the task that it awaits, or that holds its mutex
};

struct Snapshot {
  // Of every loop, or of those that have this Inbox::root. It throws std::bad_alloc.
  static Snapshot take(const Inbox* root = nullptr);

  std::map<Handle, TaskRecord> tasks;
  std::vector<const xtc_loop_t*> silent_loops;  // their threads did not answer in time
};

}  // namespace xtc::core
