// Links and monitors.
//
// A tie is a pair of messages, written when it is made, so that ending needs no memory. Each side
// keeps one and sends it when it ends; the other side then throws its own away.
//
//     link      each keeps `exit`
//     monitor   the watched keeps `down`, and the watcher `stop_watching`
#include <atomic>
#include <cstring>
#include <memory>
#include <new>

#include "core/process/process.hpp"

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

NoticeKind counterpart(NoticeKind kind) {
  if (kind == NoticeKind::exit) return kind;
  return kind == NoticeKind::down ? NoticeKind::stop_watching : NoticeKind::down;
}

bool discard(Process& process, Handle peer, NoticeKind kind) {
  if (process.notices == nullptr) return false;
  const auto found = process.notices->find({peer, kind});
  if (found == process.notices->end()) return false;
  process.notices->erase(found);
  return true;
}

int discard_in(Handle pid, Handle peer, NoticeKind kind) {
  return with_process(
      pid, [&](Process& process, WakeList&) { return int{discard(process, peer, kind)}; });
}

// A set of one notice, which can join a process's own without needing memory.
std::unique_ptr<ExitNotices> write_notice(Handle from, Handle to, NoticeKind kind) {
  const Notice notice{notice_mark, to_pid(from), 0, static_cast<std::uint32_t>(kind)};
  OwnedMessage message(Message::copy_of(&notice, sizeof notice));
  if (!message) throw std::bad_alloc();
  auto notices = std::make_unique<ExitNotices>();
  notices->emplace(std::pair(to, kind), std::move(message));
  return notices;
}

// 1 if it was added, 0 for a link that was there already, or XTC_E_INVAL.
int keep_in(Handle pid, std::unique_ptr<ExitNotices> one) {
  return with_process(pid, [&](Process& process, WakeList&) {
    const auto key = one->begin()->first;
    if (process.notices == nullptr) {
      process.notices = one.release();
    } else if (key.second == NoticeKind::exit && process.notices->contains(key)) {
      return 0;
    } else {
      process.notices->merge(*one);
    }
    return 1;
  });
}

// `kind` is what the caller gets when `peer` ends.
int tie(Handle peer, NoticeKind kind) try {
  const Handle self = handle_from(xtc_self());
  if (self == Handle{} || peer == self) return XTC_E_INVAL;
  auto theirs = write_notice(peer, self, kind);
  // Our side comes first, since theirs may be sent at once.
  const bool is_new = keep_in(self, write_notice(self, peer, counterpart(kind))) == 1;
  if (keep_in(peer, std::move(theirs)) >= 0) return XTC_OK;
  if (is_new) discard_in(self, peer, counterpart(kind));
  return XTC_E_INVAL;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

int decode(NoticeKind kind, const void* message, std::size_t size, xtc_pid_t* pid, int* reason) {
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

void send_exit_notices(ExitNotices& notices, int reason) {
  for (auto& entry : notices) {
    const NoticeKind kind = entry.first.second;
    OwnedMessage& message = entry.second;
    notice_in(*message).reason = reason;
    with_process(entry.first.first, [&](Process& peer, WakeList& wakes) {
      // Without its counterpart, it is the exit of a link that has been undone.
      if (discard(peer, handle_from(notice_in(*message).pid), counterpart(kind)) &&
          kind != NoticeKind::stop_watching) {
        peer.mailbox.append(*message.release(), wakes);
      }
      return XTC_OK;
    });
  }
}

}  // namespace xtc::core

using namespace xtc::core;

int xtc_link(xtc_pid_t pid) { return tie(handle_from(pid), NoticeKind::exit); }

int xtc_unlink(xtc_pid_t pid) {
  const Handle self = handle_from(xtc_self());
  const int was_linked = discard_in(self, handle_from(pid), NoticeKind::exit);
  if (was_linked < 0) return XTC_E_INVAL;
  const bool is_alive = discard_in(handle_from(pid), self, NoticeKind::exit) >= 0;
  return was_linked == 1 || is_alive ? XTC_OK : XTC_E_INVAL;
}

int xtc_monitor(xtc_pid_t pid, uint64_t* ref) {
  static std::atomic<std::uintptr_t> last_ref{0};
  const int status = tie(handle_from(pid), NoticeKind::down);
  if (status == XTC_OK && ref != nullptr) *ref = ++last_ref;
  return status;
}

int xtc_down_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason) {
  return decode(NoticeKind::down, message, size, pid, reason);
}

int xtc_exit_decode(const void* message, size_t size, xtc_pid_t* pid, int* reason) {
  return decode(NoticeKind::exit, message, size, pid, reason);
}
