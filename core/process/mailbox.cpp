// Sending and receiving.
#include <span>
#include <string_view>

#include "core/io/descriptor_wait.hpp"
#include "core/process/process.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"

namespace xtc::core {
namespace {

// The copy is made before it waits, so that the receiver has only to link it in.
class RoomWait final : public QueuedWait<RoomWait> {
 public:
  RoomWait(Handle pid, const void* data, std::size_t size) : pid_(pid), data_(data), size_(size) {
    hands_over = true;
  }

  int attempt(bool /*will_wait*/) override {
    if (data_ == nullptr && size_ != 0) return XTC_E_INVAL;
    if (!message) message.reset(Message::copy_of(data_, size_));
    if (!message) return XTC_E_NOMEM;
    return with_process(pid_, [this](Process& process, WakeList& wakes) {
      mailbox_ = &process.mailbox;
      if (!mailbox_->has_room()) return pending;
      mailbox_->append(*message.release(), wakes);
      return int{XTC_OK};
    });
  }

  BiasedLock& lock() const { return ProcessPool::slot_of(pid_)->lock; }
  List<Wait>& waits() const { return mailbox_->senders; }
  bool is_ready() const { return find_process(pid_) == nullptr || mailbox_->has_room(); }
  void describe() {
    waiter->describe(WaitKind::mailbox_room, static_cast<std::uintptr_t>(pid_), true);
  }

  OwnedMessage message;

 private:
  Handle pid_;
  const void* data_;
  std::size_t size_;
  Mailbox* mailbox_ = nullptr;
};

// The running process's wait for a message that it has not looked at. Whatever `Derived` does in
// attempt, it looks at each message once, however often it waits.
template <class Derived>
class MailWait : public QueuedWait<Derived> {  // NOLINT(bugprone-crtp-*): it is abstract
 public:
  BiasedLock& lock() const { return *process_->lock; }
  List<Wait>& waits() const { return process_->mailbox.receivers; }
  bool is_ready() const { return *cursor_ != nullptr; }
  void describe() { this->waiter->describe(WaitKind::message, 0, true); }

 protected:
  bool may_receive() const { return process_ != nullptr && !process_->is_matching; }

  [[gnu::always_inline]] Message* take_at_cursor() {
    WakeList wakes;
    const SourceGuard guard(lock());
    return is_ready() ? process_->mailbox.take(cursor_, wakes) : nullptr;
  }

  // `matches` is the user's, so it runs without the lock. Only this process removes messages.
  template <class Matches>
  Message* take_first(Matches matches) {
    Message** end = nullptr;
    {
      const SourceGuard guard(lock());
      end = process_->mailbox.end;
    }
    struct Matching {
      ~Matching() { process.is_matching = false; }
      Process& process;
    } const matching{*process_};
    process_->is_matching = true;
    for (; cursor_ != end; cursor_ = &(*cursor_)->next) {
      if (matches(**cursor_)) return take_at_cursor();
    }
    return nullptr;
  }

 private:
  Process* process_ = current_process();
  Message** cursor_ = process_ != nullptr ? &process_->mailbox.first : nullptr;
};

class ReceiveWait final : public MailWait<ReceiveWait> {
 public:
  [[gnu::always_inline]] ReceiveWait(xtc_match_fn match, void* user, void** out, std::size_t* size)
      : match_(match), user_(user), out_(out), size_(size) {}

  [[gnu::always_inline]] int attempt(bool /*will_wait*/) override {
    if (!may_receive() || out_ == nullptr) return XTC_E_INVAL;
    const auto matches = [this](Message& message) {
      return match_(message.data(), message.size, user_) != 0;
    };
    Message* message = match_ == nullptr ? take_at_cursor() : take_first(matches);
    *out_ = message == nullptr ? nullptr : message->data();
    if (size_ != nullptr) *size_ = message == nullptr ? 0 : message->size;
    return message == nullptr ? pending : XTC_OK;
  }

 private:
  xtc_match_fn match_;
  void* user_;
  void** out_;
  std::size_t* size_;
};

// The commonest receive: of any message, from an empty mailbox.
class NextMessageWait final : public QueuedWait<NextMessageWait> {
 public:
  NextMessageWait(Process* process, void** out, std::size_t* size)
      : process_(*process), out_(out), size_(size) {}
  ~NextMessageWait() override {
    Message* message = std::exchange(process_.mailbox.taken, nullptr);
    if (message == nullptr) return;
    if (interrupt_is_due(*current_task())) {  // which beats the message
      const SourceGuard guard(lock());
      process_.mailbox.put_back(*message);
      return;
    }
    *out_ = message->data();
    if (size_ != nullptr) *size_ = message->size;
  }

  int attempt(bool /*will_wait*/) override {
    WakeList wakes;
    const SourceGuard guard(lock());
    Mailbox& mailbox = process_.mailbox;
    if (!is_ready()) return pending;
    mailbox.taken = mailbox.take(&mailbox.first, wakes);
    return XTC_OK;
  }

  BiasedLock& lock() const { return *process_.lock; }
  List<Wait>& waits() const { return process_.mailbox.takers; }
  bool is_ready() const { return process_.mailbox.first != nullptr; }
  void describe() { waiter->describe(WaitKind::message, 0, true); }

 private:
  Process& process_;
  void** out_;
  std::size_t* size_;
};

class CorrelateWait final : public MailWait<CorrelateWait> {
 public:
  CorrelateWait(std::string_view prefix, std::span<xtc_msg_t> out, int* got)
      : prefix_(prefix), out_(out), got_(got) {}

  int attempt(bool /*will_wait*/) override {
    if (!may_receive()) return XTC_E_INVAL;
    const auto matches = [this](Message& message) {
      return std::string_view(static_cast<char*>(message.data()), message.size)
          .starts_with(prefix_);
    };
    for (; static_cast<std::size_t>(*got_) < out_.size(); ++*got_) {
      Message* message = take_first(matches);
      if (message == nullptr) return pending;
      out_[static_cast<std::size_t>(*got_)] = {message->data(), message->size};
    }
    return XTC_OK;
  }

 private:
  std::string_view prefix_;
  std::span<xtc_msg_t> out_;
  int* got_;
};

// It takes nothing.
class AnyMailWait final : public MailWait<AnyMailWait> {
 public:
  int attempt(bool /*will_wait*/) override {
    const SourceGuard guard(lock());
    return is_ready() ? XTC_OK : pending;
  }
};

// A receive is a place to be cancelled even if it does not wait.
bool begin_receiving(std::int64_t timeout) {
  if (current_process() == nullptr) return false;
  if (timeout == 0 && current_fiber() != nullptr) check_interrupt(*current_fiber());
  return true;
}

}  // namespace

[[gnu::always_inline]] inline Message* Mailbox::take(Message** link, WakeList& wakes) {
  Message* message = std::exchange(*link, (*link)->next);
  if (*link == nullptr) end = link;
  size.store(count() - 1, std::memory_order_relaxed);
  if (!senders.empty() && has_room()) [[unlikely]] {
    if (auto* sender = static_cast<RoomWait*>(WaitQueue(senders).claim_first())) {
      append(*sender->message.release(), wakes);
      wakes.add(*sender, XTC_OK);
    }
  }
  return message;
}

void Mailbox::put_back(Message& message) {
  message.next = std::exchange(first, &message);
  if (message.next == nullptr) end = &message.next;
  size.store(count() + 1, std::memory_order_relaxed);
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::flatten]] int xtc_send(xtc_pid_t to, const void* data, size_t size) {
  if (data == nullptr && size != 0) return XTC_E_INVAL;
  OwnedMessage message(Message::copy_of(data, size));
  return with_process(handle_from(to), [&](Process& process, WakeList& wakes) {
    if (!process.mailbox.has_room()) return XTC_E_AGAIN;
    if (!message) return XTC_E_NOMEM;
    process.mailbox.append(*message.release(), wakes);
    return XTC_OK;
  });
}

int xtc_send_wait(xtc_pid_t to, const void* data, size_t size, int64_t timeout) {
  // Nobody else could make room.
  if (xtc_pid_eq(to, xtc_self()) && timeout < 0) {
    const int status = xtc_send(to, data, size);
    return status == XTC_E_AGAIN ? XTC_E_DEADLK : status;
  }
  return wait_for<RoomWait>(timeout, handle_from(to), data, size);
}

xtc_case_t xtc_on_room(xtc_pid_t to, const void* data, size_t size) {
  return make_case<RoomWait>(handle_from(to), data, size);
}

[[gnu::flatten]] int xtc_recv(void** out, size_t* size, int64_t timeout) {
  if (!begin_receiving(timeout)) return XTC_E_INVAL;
  Process& process = *current_process();
  const bool must_wait =
      timeout < 0 && process.mailbox.count() == 0 && !process.is_matching && out != nullptr;
  if (!must_wait || !may_try_first())
    return wait_for<ReceiveWait>(timeout, xtc_match_fn{}, nullptr, out, size);
  return finish_in_fiber<NextMessageWait, true>(*current_loop(), *current_task(), -1, &process, out,
                                                size);
}

int xtc_recv_match(xtc_match_fn match, void* user, void** out, size_t* size, int64_t timeout) {
  if (match == nullptr || !begin_receiving(timeout)) return XTC_E_INVAL;
  return wait_for<ReceiveWait>(timeout, match, user, out, size);
}

xtc_case_t xtc_on_message(xtc_match_fn match, void* user, void** out, size_t* size) {
  return make_case<ReceiveWait>(match, user, out, size);
}

int xtc_recv_correlate(const void* prefix, size_t prefix_size, int n, xtc_msg_t* out, int* got,
                       int64_t timeout) {
  if ((prefix == nullptr && prefix_size != 0) || n <= 0 || out == nullptr || got == nullptr)
    return XTC_E_INVAL;
  *got = 0;
  if (!begin_receiving(timeout)) return XTC_E_INVAL;
  try {
    return wait_for<CorrelateWait>(timeout,
                                   std::string_view(static_cast<const char*>(prefix), prefix_size),
                                   std::span(out, static_cast<std::size_t>(n)), got);
  } catch (...) {  // a cancel: the caller will never see them
    while (*got > 0) xtc_free(out[--*got].data);
    throw;
  }
}

int xtc_proc_wait_fd(int fd, uint32_t interest, int64_t timeout, uint32_t* revents) {
  if (current_fiber() == nullptr || revents == nullptr) return XTC_E_INVAL;
  check_interrupt(*current_fiber());
  *revents = 0;
  interest &= ~(XTC_WAIT_MAILBOX | XTC_WAIT_TIMEOUT);
  const bool is_process = current_process() != nullptr;
  const xtc_case_t cases[] = {make_case<EventsWait>(fd, interest, revents),
                              make_case<AnyMailWait>()};
  std::size_t chosen = 0;
  int status = xtc_select(cases, is_process ? 2 : 1, &chosen, timeout);
  // The descriptor has not been asked yet, if something else came first.
  if (*revents == 0 && (status == XTC_OK || (status == XTC_E_AGAIN && timeout == 0))) {
    status = probe_events(fd, interest, *revents);
  }
  if (status != XTC_OK && status != XTC_E_AGAIN) return status;
  if (is_process && AnyMailWait().attempt(false) == XTC_OK) *revents |= XTC_WAIT_MAILBOX;
  if (*revents != 0) return XTC_OK;
  *revents = XTC_WAIT_TIMEOUT;
  return XTC_E_AGAIN;
}

void xtc_free(void* message) {
  if (message != nullptr) Message::Free()(Message::from_data(message));
}
