// Sending and receiving.
#include <cstring>

#include "core/process/process.hpp"
#include "core/scheduler/fibers/park.hpp"
#include "core/scheduler/mail/routing.hpp"

using namespace xtc::core;

namespace {

[[gnu::always_inline]] inline int send_as_owner(Loop* loop, Task& task, Handle to, const void* data,
                                                std::size_t size) {
  Process* process = process_of(&task);
  if (process == nullptr) return XTC_E_INVAL;
  TaskSlot& slot = TaskPool::slot_of(task);
  if (!slot.mailbox_has_room(to)) return XTC_E_AGAIN;
  Message* message = Message::copy_of(data, size);
  if (message == nullptr) return XTC_E_NOMEM;
  slot.add_allowance(-1);
  process->deliver(loop, task, *message);
  return XTC_OK;
}

Letter* open_posted(Letter& letter, Loop* loop, Task* task) {
  OwnedMessage message(static_cast<Message*>(&letter));
  if (Process* process = process_of(task)) process->deliver(loop, *task, *message.release());
  return nullptr;
}

[[gnu::noinline]] int send_from_outside(Handle to, const void* data, std::size_t size) {
  const Visit visit(to);
  if (visit.is_stale()) return XTC_E_INVAL;
  if (Task* task = visit.task()) return send_as_owner(visit.inbox().loop, *task, to, data, size);
  if ((visit.slot().flags(to) & TaskSlot::ended) != 0) return XTC_E_INVAL;
  if (!visit.slot().mailbox_has_room(to)) return XTC_E_AGAIN;
  Message* message = Message::copy_of(data, size);
  if (message == nullptr) return XTC_E_NOMEM;
  message->to = to;
  message->open = open_posted;
  visit.slot().count_posted_message(to);
  visit.leave(*message);
  return XTC_OK;
}

// One call's way through the mailbox. It looks at each message once, however often it waits.
class Receiver {
 public:
  [[gnu::always_inline]] Receiver(Task& self, Process& process, std::int64_t timeout)
      : self_(self), process_(process), link_(&process.first), timeout_(timeout) {
    check_cancel(self);
    process_.is_receiving = true;
  }
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { process_.is_receiving = false; }

  // The next message that `matches` accepts, or null once the time is up.
  template <class Matches>
  [[gnu::always_inline]] Message* next(Matches matches) {
    do {
      for (; *link_ != nullptr; link_ = &(*link_)->next) {
        if (!matches(static_cast<Message&>(**link_))) continue;
        TaskPool::slot_of(self_).add_allowance(1);
        return process_.take(link_);
      }
    } while (wait());
    return nullptr;
  }

 private:
  [[gnu::always_inline]] bool wait() {
    if (timeout_ == 0) {
      if (std::exchange(has_opened_letters_, true)) return false;
      current_loop()->open_letters();
      return true;
    }
    if (timeout_ > 0) {
      // A stream of other messages must not put the timeout off.
      if (deadline_ != never && now() >= deadline_) return false;
      if (deadline_ == never) deadline_ = deadline_after(timeout_);
    }
    process_.awaits_mail = true;
    const Wake wake = park_openly(self_, deadline_);
    process_.awaits_mail = false;
    if (wake == Wake::cancelled) unwind(self_);
    return wake == Wake::signalled;
  }

  Task& self_;
  Process& process_;
  Letter** link_;
  std::int64_t timeout_;
  Deadline deadline_ = never;
  bool has_opened_letters_ = false;
};

// Null outside a process, and inside a match function.
Process* process_that_may_receive() {
  Process* process = process_of(current_task());
  return process == nullptr || process->is_receiving ? nullptr : process;
}

template <class Matches>
[[gnu::always_inline]] inline int receive(Matches matches, void** out, std::size_t* size,
                                          std::int64_t timeout) {
  Process* process = process_that_may_receive();
  if (process == nullptr || out == nullptr) return XTC_E_INVAL;
  return waiting_call(*current_loop(), [&]() __attribute__((always_inline)) {
    Message* message = Receiver(*current_task(), *process, timeout).next(matches);
    *out = message == nullptr ? nullptr : message->data();
    if (size != nullptr) *size = message == nullptr ? 0 : message->size;
    return message == nullptr ? XTC_E_AGAIN : XTC_OK;
  });
}

}  // namespace

int xtc_send(xtc_pid_t to, const void* data, size_t size) {
  if (data == nullptr && size != 0) return XTC_E_INVAL;
  const Handle handle = handle_from(to);
  if (Task* task = find_local(handle)) [[likely]] {
    return send_as_owner(current_loop(), *task, handle, data, size);
  }
  return send_from_outside(handle, data, size);
}

int xtc_recv(void** out, size_t* size, int64_t timeout) {
  return receive([](Message&) { return true; }, out, size, timeout);
}

int xtc_recv_match(xtc_match_fn match, void* user, void** out, size_t* size, int64_t timeout) {
  if (match == nullptr) return XTC_E_INVAL;
  const auto matches = [&](Message& message) {
    return match(message.data(), message.size, user) != 0;
  };
  return receive(matches, out, size, timeout);
}

int xtc_recv_correlate(const void* prefix, size_t prefix_size, int n, xtc_msg_t* out, int* got,
                       int64_t timeout) {
  Process* process = process_that_may_receive();
  if (process == nullptr || (prefix == nullptr && prefix_size != 0) || n <= 0 || out == nullptr ||
      got == nullptr) {
    return XTC_E_INVAL;
  }
  const auto matches = [&](Message& message) {
    return message.size >= prefix_size &&
           (prefix_size == 0 || std::memcmp(message.data(), prefix, prefix_size) == 0);
  };
  *got = 0;
  Receiver receiver(*current_task(), *process, timeout);
  try {
    for (; *got < n; ++*got) {
      Message* message = receiver.next(matches);
      if (message == nullptr) return XTC_E_AGAIN;
      out[*got] = {message->data(), message->size};
    }
  } catch (...) {  // a cancel: the caller will never see them
    while (*got > 0) xtc_free(out[--*got].data);
    throw;
  }
  return XTC_OK;
}

void xtc_free(void* message) {
  if (message != nullptr) Message::Free()(Message::from_data(message));
}
