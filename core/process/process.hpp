// What a process has beyond a fiber. Its pid is its task's handle.
#pragma once

#include <xtc_proc.h>

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "core/process/message.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {

enum class Farewell : std::uint8_t { exit, down, stop_watching };

// The letters that a process posts when it ends, by addressee. See ties.cpp.
using Farewells = std::multimap<std::pair<Handle, Farewell>, OwnedMessage>;

struct Process : ProcessName {
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    while (first != nullptr) Message::Free()(take(&first));
  }

  // Appends a message, whether or not there is room.
  void deliver(Loop* loop, Task& task, Message& message) {
    message.next = nullptr;
    *std::exchange(end, &message.next) = &message;
    if (awaits_mail) loop->wake(task);
  }

  Message* take(Letter** link) {
    Letter* message = std::exchange(*link, (*link)->next);
    if (*link == nullptr) end = link;
    return static_cast<Message*>(message);
  }

  Letter* first = nullptr;
  Letter** end = &first;
  bool awaits_mail = false;
  bool is_receiving = false;
  std::optional<int> exit_reason;

  xtc_proc_fn function = nullptr;
  void* argument = nullptr;
  void (*on_end)(void*) = nullptr;
  std::unique_ptr<Farewells> farewells;
};

inline Process* process_of(const Task* task) {
  if (task == nullptr || !task->is_process) return nullptr;
  return static_cast<Process*>(static_cast<ProcessName*>(task->argument));
}

inline Handle handle_from(xtc_pid_t pid) {
  const auto bits = static_cast<std::uintptr_t>(pid.id);
  return bits == pid.id ? static_cast<Handle>(bits) : Handle{};
}
inline xtc_pid_t to_pid(Handle handle) { return {static_cast<std::uintptr_t>(handle)}; }

// Tells links and monitors.
void post_farewells(Process& process, int reason);

}  // namespace xtc::core
