// The words for each kind of wait. The gdb script reads the same ones from the process.
#pragma once

#include <cstdint>

#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

// "waits for", these words, and then the subject.
struct Wording {
  enum Subject : std::uintptr_t { none, number, address, task, mutex };

  const char* words;  // null if there is no such kind
  Subject subject;
};

constexpr Wording wording_of(WaitKind kind) {
  switch (kind) {
    case WaitKind::sleep: return {"a timer", Wording::none};
    case WaitKind::waker: return {"its waker", Wording::none};
    case WaitKind::task: return {"task", Wording::task};
    case WaitKind::dropped_task: return {"the clean-up of task", Wording::task};
    case WaitKind::descriptor: return {"descriptor", Wording::number};
    case WaitKind::message: return {"a message", Wording::none};
    case WaitKind::mailbox_room: return {"room in the mailbox of process", Wording::address};
    case WaitKind::blocking_call: return {"the blocking call of function", Wording::address};
    case WaitKind::host_name: return {"a host name", Wording::none};
    case WaitKind::signal: return {"a signal in the mask", Wording::address};
    case WaitKind::group: return {"task group", Wording::address};
    case WaitKind::lock: return {"mutex", Wording::mutex};
    case WaitKind::condition: return {"condition variable", Wording::address};
    case WaitKind::semaphore: return {"semaphore", Wording::address};
    case WaitKind::channel_send: return {"room in channel", Wording::address};
    case WaitKind::channel_receive: return {"an item from channel", Wording::address};
    case WaitKind::select: return {"a select whose cases number", Wording::number};
  }
  return {nullptr, Wording::none};
}

}  // namespace xtc::core
