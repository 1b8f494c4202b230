// Waits for signals. Each arrival wakes those who want it, and whoever runs first takes it.
#include <xtc_signal.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "core/base/immortal.hpp"
#include "core/base/lifetime.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/system/signals.hpp"

namespace xtc::core {
namespace {

struct Catcher {
  static Catcher& instance() {
    [[maybe_unused]] static const bool watches_forks = after_fork_in_child([] {
      signals::reset_in_child();
      new (&immortal<Catcher>().mutex) std::mutex;  // its holder is not there
    });
    return immortal<Catcher>();
  }

  std::mutex mutex;  // also for the calls of signals.hpp that change handlers
  List<Wait> waits;
  std::atomic<std::size_t> turn{0};
};

void announce_signal();

template <class Change>
int change_handlers(const int* numbers, size_t count, Change change) {
  if (numbers == nullptr || count == 0 ||
      !std::all_of(numbers, numbers + count, signals::can_be_caught)) {
    return XTC_E_INVAL;
  }
  const std::lock_guard lock(Catcher::instance().mutex);
  const unsigned changes = signals::changes;
  int status = XTC_OK;
  for (size_t i = 0; i < count && status == XTC_OK; ++i) status = change(numbers[i]);
  if (signals::changes == changes) return status;
  // An executor's loops may be asleep with the old mask.
  for (Inbox* inbox = Inbox::first(); inbox != nullptr; inbox = inbox->next())
    inbox->raise(Inbox::nudge);
  return status;
}

class SignalWait final : public Wait {
 public:
  static constexpr unsigned cost = Turns::wait_with_system_call;

  SignalWait(const int* numbers, size_t count, int* which)
      : numbers_(numbers), count_(count), which_(which) {}

  int attempt(bool /*will_wait*/) override {
    if (const int caught = xtc_signal_catch(numbers_, count_); caught != XTC_OK) return caught;
    // They take turns, so that a storm of one cannot hide another.
    std::atomic<size_t>& turn = Catcher::instance().turn;
    for (size_t next = turn, left = count_; left != 0; --left) {
      const int number = numbers_[next++ % count_];
      if (!signals::take(number)) continue;
      turn = next;
      if (which_ != nullptr) *which_ = number;
      return XTC_OK;
    }
    return pending;
  }

  int enlist() override {
    std::uintptr_t mask = 0;
    for (const unsigned number : std::span(numbers_, count_)) {
      if (number <= 8 * sizeof mask) mask |= std::uintptr_t{1} << (number - 1);
    }
    waiter->describe(WaitKind::signal, mask, true);
    const std::lock_guard lock(Catcher::instance().mutex);
    if (is_ready()) return retry;
    Catcher::instance().waits.push(*this);
    return pending;
  }

  void withdraw() override {
    const std::lock_guard lock(Catcher::instance().mutex);
    if (linked()) Catcher::instance().waits.remove(*this);
  }

  bool is_ready() const { return std::any_of(numbers_, numbers_ + count_, signals::is_pending); }

 private:
  const int* numbers_;
  size_t count_;
  int* which_;
};

void announce_signal() {
  Catcher& catcher = Catcher::instance();
  WakeList wakes;
  const std::lock_guard lock(catcher.mutex);
  for (Wait *wait = catcher.waits.first(), *next; wait != nullptr; wait = next) {
    next = catcher.waits.after(*wait);
    if (!static_cast<SignalWait*>(wait)->is_ready()) continue;
    catcher.waits.remove(*wait);
    if (wait->waiter->claim(*wait)) wakes.add(*wait, Wait::retry);
  }
}

}  // namespace
}  // namespace xtc::core

using namespace xtc::core;

int xtc_signal_catch(const int* signals, size_t count) {
  return change_handlers(
      signals, count, [](int number) { return signals::start_catching(number, announce_signal); });
}

int xtc_signal_restore(const int* signals, size_t count) {
  return change_handlers(signals, count, signals::stop_catching);
}

int xtc_signal_wait(const int* signals, size_t count, int* which, int64_t timeout_ns) {
  return wait_for<SignalWait>(timeout_ns, signals, count, which);
}

xtc_case_t xtc_on_signal(const int* signals, size_t count, int* which) {
  return make_case<SignalWait>(signals, count, which);
}
