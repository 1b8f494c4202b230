// Links and monitors.
//
// A tie is a pair of letters, written when it is made, so that ending needs no memory. Each side
// keeps one and posts it when it ends; the other side then throws its own away.
//
//     link      each keeps `exit`
//     monitor   the watched keeps `down`, and the watcher `stop_watching`
#include <atomic>
#include <cstring>
#include <new>

#include "core/process/process.hpp"
#include "core/scheduler/mail/routing.hpp"

namespace xtc::core {
namespace {

// The bytes of an exit or down message.
struct Notice {
  std::uint64_t mark;
  xtc_pid_t pid;
  std::int32_t reason;
  std::uint32_t kind;
};

constexpr std::uint64_t notice_mark = 0xd1ed'78c7'4e07'1ce5;  // unlikely to begin a user's message

Notice& notice_in(Message& message) { return *static_cast<Notice*>(message.data()); }

Farewell counterpart(Farewell kind) {
  if (kind == Farewell::exit) return kind;
  return kind == Farewell::down ? Farewell::stop_watching : Farewell::down;
}

bool discard(Process& process, Handle peer, Farewell kind) {
  if (!process.farewells) return false;
  const auto found = process.farewells->find({peer, kind});
  if (found == process.farewells->end()) return false;
  process.farewells->erase(found);
  return true;
}

Letter* open_farewell(Letter& letter, Loop* loop, Task* task) {
  OwnedMessage message(static_cast<Message*>(&letter));
  const Notice& notice = notice_in(*message);
  const auto kind = static_cast<Farewell>(notice.kind);
  Process* process = process_of(task);
  // Without its counterpart, it is the exit of a link that has been undone.
  if (process != nullptr && discard(*process, handle_from(notice.pid), counterpart(kind)) &&
      kind != Farewell::stop_watching) {
    TaskPool::slot_of(*task).add_allowance(-1);
    process->deliver(loop, *task, *message.release());
  }
  return nullptr;
}

// A set of one farewell, which can join a process's own without needing memory.
std::unique_ptr<Farewells> write_farewell(Handle from, Handle to, Farewell kind) {
  // The reason stands if the process turns out to have ended before the tie reached it.
  const Notice notice{notice_mark, to_pid(from), XTC_E_INVAL, static_cast<std::uint32_t>(kind)};
  OwnedMessage message(Message::copy_of(&notice, sizeof notice));
  if (!message) throw std::bad_alloc();
  message->to = to;
  message->open = open_farewell;
  auto farewells = std::make_unique<Farewells>();
  farewells->emplace(std::pair(to, kind), std::move(message));
  return farewells;
}

void keep(Process& process, std::unique_ptr<Farewells> one) {
  const auto key = one->begin()->first;
  if (!process.farewells) {
    process.farewells = std::move(one);
  } else if (key.second != Farewell::exit || !process.farewells->contains(key)) {
    process.farewells->merge(*one);
  }
}

struct Introduction : Letter {
  std::unique_ptr<Farewells> farewell;
};

Letter* open_introduction(Letter& letter, Loop*, Task* task) {
  const std::unique_ptr<Introduction> self(static_cast<Introduction*>(&letter));
  Process* process = process_of(task);
  if (process == nullptr) return self->farewell->begin()->second.release();
  keep(*process, std::move(self->farewell));
  return nullptr;
}

// `kind` is what the caller gets when `peer` ends.
int tie(Handle peer, Farewell kind) try {
  Process* process = process_of(current_task());
  if (process == nullptr) return XTC_E_INVAL;
  const Handle self = TaskPool::handle_of(*current_task());
  if (peer == self || (flags_of(peer) & TaskSlot::ended) != 0) {
    return XTC_E_INVAL;
  }
  auto introduction = std::make_unique<Introduction>();
  introduction->to = peer;
  introduction->open = open_introduction;
  introduction->farewell = write_farewell(peer, self, kind);
  keep(*process, write_farewell(self, peer, counterpart(kind)));
  post(*introduction.release());
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

int decode(Farewell kind, const void* message, std::size_t size, xtc_pid_t* pid, int* reason) {
  Notice notice{};
  if (message == nullptr || size != sizeof notice) return XTC_E_INVAL;
  std::memcpy(&notice, message, sizeof notice);
  if (notice.mark != notice_mark || notice.kind != static_cast<std::uint32_t>(kind)) {
    return XTC_E_INVAL;
  }
  if (pid != nullptr) *pid = notice.pid;
  if (reason != nullptr) *reason = notice.reason;
  return XTC_OK;
}

}  // namespace

void post_farewells(Process& process, int reason) {
  if (!process.farewells) return;
  for (auto& [addressee, message] : *process.farewells) {
    notice_in(*message).reason = reason;
    post(*message.release());
  }
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_link(xtc_pid_t pid) { return tie(handle_from(pid), Farewell::exit); }

int xtc_unlink(xtc_pid_t pid) {
  Process* process = process_of(current_task());
  if (process == nullptr) return XTC_E_INVAL;
  const bool was_linked = discard(*process, handle_from(pid), Farewell::exit);
  const Handle self = TaskPool::handle_of(*current_task());
  const int status = with_task(handle_from(pid), [self](Loop*, Task& task) {
    if (Process* peer = process_of(&task)) discard(*peer, self, Farewell::exit);
    return XTC_OK;
  });
  return was_linked ? XTC_OK : status;
}

int xtc_monitor(xtc_pid_t pid, uint64_t* ref) {
  static std::atomic<std::uint64_t> last_ref{0};
  const int status = tie(handle_from(pid), Farewell::down);
  if (status == XTC_OK && ref != nullptr) *ref = ++last_ref;
  return status;
}

int xtc_down_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason) {
  return decode(Farewell::down, message, size, pid, reason);
}

int xtc_exit_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason) {
  return decode(Farewell::exit, message, size, pid, reason);
}
