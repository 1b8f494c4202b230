// How other threads reach a loop.
//
// A running loop belongs to its thread, which takes no lock; others leave it work here, and it does
// that work with the inbox locked. An idle loop belongs to whoever holds the lock. Nothing that is
// left here needs memory. Inboxes are reused but never freed, so the owner that a slot names can
// always be locked, and then checked.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/list.hpp"
#include "core/base/spin_lock.hpp"
#include "core/scheduler/run_queue.hpp"

namespace xtc::core {

class Loop;
class Runner;
class ThreadParker;
class WakeList;

// Work that has a node of its own. Its sender may take it back, with the inbox locked.
struct RemoteCall : List<RemoteCall>::Node {
  void (*run)(RemoteCall& call, WakeList& wakes) = nullptr;
};

// Work that has none: a hint that a flag has been set on a task, a timer or a descriptor. If there
// is no room for the hint, the loop looks at all of them.
struct Request {
  void (*run)(Loop& loop, std::uintptr_t subject);
  std::uintptr_t subject;
};

class Inbox {  // NOLINT(clang-analyzer-optin.performance.Padding): the signals have a line of their
               // own
 public:
  enum Signal : unsigned { work = 1, stop = 2, pause = 4, nudge = 8 };

  // Null if memory has run out. It has no loop or runner yet.
  static Inbox* open();
  void close();

  // Every inbox that was ever made, open or not.
  static Inbox* first() { return newest_.load(std::memory_order_acquire); }
  Inbox* next() const { return older_; }

  std::uint32_t watcher_bit() const { return watcher_bit_; }

  void lock() { lock_.lock(); }
  void unlock();

  // With the lock held, for a running loop.
  void post(RemoteCall& call);
  void post(Request request);
  void post(Task& arrival);

  // From any thread or a signal handler.
  void raise(Signal signal);

  // The rest are for the owner.
  bool is_quiet() const { return signals_.load() == 0; }
  bool is_raised(Signal signal) const { return (signals_.load() & signal) != 0; }
  bool take(Signal signal) { return is_raised(signal) && (signals_.fetch_and(~signal) & signal); }
  // Say so before a last is_quiet and a wait in the poller, and senders will end that wait.
  void set_sleeping(bool sleeping) { sleeping_.store(sleeping); }
  // With the lock held. False if some had no room, and so were not run.
  bool run_requests();

  // The lock guards all of these.
  Loop* loop = nullptr;  // null once closed, and in an executor's queue of unstarted tasks
  bool is_running = false;
  bool is_closing = false;
  bool is_inherited = false;  // from the parent of a fork, and so nobody's
  List<RemoteCall> calls;
  RunQueue arrivals;                       // tasks that other threads have spawned
  std::atomic<std::size_t> new_fibers{0};  // among them

  // What a thread drives to make the loop's tasks end is the loop, or its executor. `root` is that
  // runner's inbox, whose lock guards the rest; see runner.hpp.
  Inbox* root = nullptr;
  Runner* runner = nullptr;
  bool is_claimed = false;
  bool runs_for_others = false;
  bool is_close_pending = false;          // so no waiting thread may claim it
  const void* awaiting_thread = nullptr;  // which has claimed it only for a wait of its own
  List<ThreadParker> waiting_threads;

 private:
  void announce_work();
  static void disown_all();

  static inline std::atomic<Inbox*> newest_{nullptr};
  Inbox* older_ = nullptr;
  Inbox* next_closed_ = nullptr;
  std::uint32_t watcher_bit_ = 0;

  SpinLock lock_;
  bool must_wake_ = false;  // the owner, once the lock is free for it to take
  bool lost_requests_ = false;
  std::vector<Request> requests_;

  // On a line of their own, since the owner spins on them.
  alignas(64) std::atomic<unsigned> signals_{0};
  std::atomic<unsigned> sleeping_{0};  // word-sized, for RISC-V
  std::atomic<unsigned> waking_{0};    // threads that are inside the reactor's wakeup
};

}  // namespace xtc::core
