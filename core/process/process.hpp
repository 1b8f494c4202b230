// What a process has beyond a task. Any thread reaches it by its pid, under the lock in its slot.
#pragma once

#include <xtc_proc.h>

#include <map>
#include <optional>
#include <utility>

#include "core/process/message.hpp"
#include "core/scheduler/wait/queue.hpp"

namespace xtc::core {

enum class NoticeKind : std::uint8_t { exit, down, stop_watching };

// What a process sends when it ends, by addressee. See ties.cpp.
using ExitNotices = std::multimap<std::pair<Handle, NoticeKind>, OwnedMessage>;

// Only its address is used, as the owner of every process.
struct ProcessTable {};
inline constinit ProcessTable process_table;

struct ProcessSlot : Slot<ProcessTable> {
  BiasedLock lock;
};

// Senders append to it, and only the process takes from it.
struct Mailbox {
  bool has_room() const { return count() < capacity; }

  // Also without the lock, as a hint.
  std::uint32_t count() const { return size.load(std::memory_order_relaxed); }

  // Whether or not there is room.
  [[gnu::always_inline]] void append(Message& message, WakeList& wakes) {
    if (Wait* taker = WaitQueue(takers).claim_first()) {
      taken = &message;
      return wakes.add(*taker, XTC_OK);
    }
    *std::exchange(end, &message.next) = &message;
    size.store(count() + 1, std::memory_order_relaxed);
    WaitQueue(receivers).end_all(wakes, Wait::retry);
  }
  Message* take(Message** link, WakeList& wakes);
  void put_back(Message& message);

  Message* first = nullptr;
  Message** end = &first;
  std::atomic<std::uint32_t> size{0};
  std::uint32_t capacity = 0;
  List<Wait> receivers;  // woken, to look for themselves
  List<Wait> takers;     // handed the next message, in `taken`
  Message* taken = nullptr;
  List<Wait> senders;
};

struct Process {
  // The lock guards these.
  Mailbox mailbox;
  ExitNotices* notices = nullptr;
  Handle task{};
  std::optional<int> exit_reason;
  bool has_ended = false;

  bool is_matching = false;  // inside a match function
  std::uint32_t index = 0;
  BiasedLock* lock = nullptr;
  xtc_proc_fn function = nullptr;
  xtc_task_fn step = nullptr;
  void* argument = nullptr;
  void (*on_end)(void*) = nullptr;
};

using ProcessPool = HandlePool<Process, ProcessSlot>;

inline Handle handle_from(xtc_pid_t pid) {
  const auto bits = static_cast<std::uintptr_t>(pid.id);
  return bits == pid.id ? static_cast<Handle>(bits) : Handle{};
}
inline xtc_pid_t to_pid(Handle handle) { return {static_cast<std::uintptr_t>(handle)}; }

// With its slot locked. Null if it has ended.
inline Process* find_process(Handle pid) {
  Process* process = ProcessPool::find(pid, process_table);
  return process != nullptr && !process->has_ended ? process : nullptr;
}

// Gives use(process, wakes) with the process locked, or XTC_E_INVAL if it has ended.
template <class Use>
[[gnu::always_inline]] inline int with_process(Handle pid, Use use) {
  ProcessSlot* slot = ProcessPool::slot_of(pid);
  if (slot == nullptr) return XTC_E_INVAL;
  WakeList wakes;
  const SourceGuard guard(slot->lock);
  Process* process = find_process(pid);
  return process != nullptr ? use(*process, wakes) : XTC_E_INVAL;
}

// The on_end of every process's task, which is how one is told from other tasks.
void end_process(void* process);

inline Process* current_process() {
  const Task* task = current_task();
  return task != nullptr && task->on_end == end_process ? static_cast<Process*>(task->argument)
                                                        : nullptr;
}

// Tells links and monitors.
void send_exit_notices(ExitNotices& notices, int reason);

}  // namespace xtc::core
