// A snapshot as text: xtc_dump, and the explanation of a deadlock.
#include <xtc_inspect.h>
#include <xtc_io.h>

#include <algorithm>
#include <charconv>
#include <new>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/inspect/snapshot.hpp"
#include "core/inspect/wording.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/system/system.hpp"

namespace xtc::core {
namespace {

std::string hex(std::uintptr_t number) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), number, 16).ptr);
}

std::string loop_label(const xtc_loop_t* loop) {
  return loop == nullptr ? "no loop yet" : "loop " + hex(reinterpret_cast<std::uintptr_t>(loop));
}

// The handle and the name, which cannot break the line or its own quotes.
std::string label(const Snapshot& snapshot, Handle handle) {
  std::string text = hex(static_cast<std::uintptr_t>(handle));
  const auto task = snapshot.tasks.find(handle);
  if (task == snapshot.tasks.end() || task->second.name.empty()) return text;
  text += " \"";
  for (const char letter : task->second.name) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
  }
  return text + '"';
}

std::string activity(const Snapshot& snapshot, const TaskRecord& task) {
  switch (task.activity) {
    case TaskRecord::Activity::unstarted: return "has not started";
    case TaskRecord::Activity::ready: return "is ready to run";
    case TaskRecord::Activity::running: return "is running";
    case TaskRecord::Activity::waiting: break;
  }
  const auto [words, subject] = wording_of(task.kind);
  std::string text = std::string("waits for ") + words;
  if (subject == Wording::none) return text;
  if (subject == Wording::number) return text + ' ' + std::to_string(task.subject);
  if (subject == Wording::task) return text + ' ' + label(snapshot, task.blocker);
  text += ' ' + hex(task.subject);
  if (task.blocker != Handle{}) text += ", held by task " + label(snapshot, task.blocker);
  return text;
}

std::string listing(const Snapshot& snapshot) {
  std::string text;
  for (const auto& [handle, task] : snapshot.tasks) {
    text += "task " + label(snapshot, handle) + (task.is_fiber ? " (stackful, " : " (stackless, ") +
            loop_label(task.loop) + ") " + activity(snapshot, task) + '\n';
  }
  for (const xtc_loop_t* loop : snapshot.silent_loops)
    text += loop_label(loop) + " does not answer: something is keeping its thread\n";
  return text;
}

int write_all(int fd, const std::string& text) {
  for (auto left = std::as_bytes(std::span(text)); !left.empty();) {
    std::size_t count = 0;
    int status = system::write_some({fd}, left, count);
    if (status == XTC_OK) left = left.subspan(count);
    if (status == XTC_E_AGAIN) status = system::block_until_ready(fd, XTC_IO_WRITABLE, -1);
    if (status != XTC_OK && status != XTC_E_AGAIN) return status;
  }
  return XTC_OK;
}

// Each task once, with what says most first: the chain from `first`, then cycles, then the rest.
std::vector<Handle> in_order_of_blame(const Snapshot& snapshot, Handle first) {
  // Adds the tasks that have not been seen along a chain, and gives the one at which it stops.
  const auto follow = [&](Handle task, std::set<Handle>& seen, std::vector<Handle>& chain) {
    for (; snapshot.tasks.contains(task) && seen.insert(task).second;
         task = snapshot.tasks.at(task).blocker) {
      chain.push_back(task);
    }
    return task;
  };
  std::vector<Handle> order;
  std::set<Handle> listed;
  follow(first, listed, order);
  std::set<Handle> searched;
  for (const auto& [handle, task] : snapshot.tasks) {
    std::vector<Handle> chain;
    const Handle end = follow(handle, searched, chain);
    if (std::ranges::find(chain, end) != chain.end()) follow(end, listed, order);
  }
  for (const auto& [handle, task] : snapshot.tasks) follow(handle, listed, order);
  return order;
}

std::string explanation(const Snapshot& snapshot, Handle awaited) {
  constexpr std::size_t most_named = 8;
  std::string text = "deadlock";
  if (awaited != Handle{} && awaited == handle_from(xtc_task_current()))
    return text + ": task " + label(snapshot, awaited) + " waits for itself";
  const std::vector<Handle> order = in_order_of_blame(snapshot, awaited);
  for (std::size_t i = 0; i < std::min(order.size(), most_named); ++i) {
    text += (i == 0 ? ": task " : "; task ") + label(snapshot, order[i]) + ' ' +
            activity(snapshot, snapshot.tasks.at(order[i]));
  }
  if (order.size() > most_named)
    text += "; and " + std::to_string(order.size() - most_named) + " more";
  return text;
}

const Inbox* root_of(xtc_loop_t* loop, Handle task) {
  if (loop != nullptr) return loop_from(loop).inbox().root;
  const OwnerLock owner(task);
  return owner.is_stale() ? nullptr : owner.inbox().root;
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_dump(int fd) try {
  if (fd < 0) return XTC_E_INVAL;
  const Snapshot snapshot = Snapshot::take();
  const int status = write_all(fd, listing(snapshot));
  return status == XTC_OK && !snapshot.silent_loops.empty() ? XTC_E_AGAIN : status;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

int xtc_explain_deadlock(xtc_loop_t* loop, xtc_task_t* task, char* text, size_t size) try {
  const Inbox* root = root_of(loop, handle_from(task));
  if (root == nullptr || text == nullptr || size == 0) return XTC_E_INVAL;
  text[explanation(Snapshot::take(root), handle_from(task)).copy(text, size - 1)] = '\0';
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}
