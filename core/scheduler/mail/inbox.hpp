// How other threads reach a loop.
//
// A running loop belongs to its thread, which takes no lock; others leave letters for it. An idle
// loop belongs to whoever holds the inbox's mutex. Inboxes are reused but never freed, so the owner
// that a slot names can always be locked, and then checked.
#pragma once

#include <atomic>
#include <mutex>

#include "core/memory/handle_pool.hpp"

namespace xtc::core {

class Loop;
class Reactor;
struct Task;

struct Letter {
  // Called by the task's owner. `task` is null if the handle is stale. `loop` is null then, and for
  // a task that no loop has taken yet. Gives a letter to post in reply, or null.
  using Open = Letter* (*)(Letter& letter, Loop* loop, Task* task);

  Letter* next = nullptr;
  Handle to{};
  Open open = nullptr;
};

// What thread code drives to make a task end: its loop, or its executor.
class Runner {
 public:
  // False if it is running already, or may not run on this thread.
  virtual bool claim() = 0;
  // XTC_E_AGAIN after a stop.
  virtual int run_claimed() = 0;
  virtual void unclaim() = 0;
  // Any thread.
  virtual void stop() = 0;

 protected:
  ~Runner() = default;
};

class Inbox {
 public:
  enum Signal : unsigned { stop = 1, nudge = 2 };

  static Inbox* open(Loop* loop, Reactor* reactor, Runner& runner);
  void close();

  // With the mutex held.
  void push(Letter& letter);

  // From any thread or a signal handler.
  void raise(Signal signal);

  // The rest are for the owner.
  bool is_quiet() const { return letters_.load() == nullptr && signals_.load() == 0; }
  bool has_letters() const { return letters_.load() != nullptr; }
  Letter* take_letters();  // oldest first
  bool is_raised(Signal signal) const { return (signals_.load() & signal) != 0; }
  bool take(Signal signal) { return is_raised(signal) && (signals_.fetch_and(~signal) & signal); }
  // Say so before a last is_quiet and a wait in the poller, and senders will end that wait.
  void set_sleeping(bool sleeping) { sleeping_.store(sleeping); }

  std::mutex mutex;  // guards these four
  Loop* loop = nullptr;
  Runner* runner = nullptr;
  bool running = false;
  bool closing = false;

 private:
  void wake_owner();

  // On a line of their own, since the owner spins on them.
  alignas(64) std::atomic<Letter*> letters_{nullptr};  // newest first
  std::atomic<unsigned> signals_{0};
  std::atomic<unsigned> sleeping_{0};  // word-sized, for RISC-V
  std::atomic<unsigned> raising_{0};
  Reactor* reactor_ = nullptr;
  Inbox* next_closed_ = nullptr;
};

}  // namespace xtc::core
