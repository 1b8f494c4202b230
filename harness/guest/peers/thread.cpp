// Two threads that pass a message with a mutex and a condition variable.
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "harness/guest/jobs/rounds.hpp"

namespace xtc::guest {
namespace {

class alignas(64) Mailbox {
 public:
  void send(std::intptr_t message) {
    {
      const std::lock_guard lock(mutex_);
      message_ = message;
    }
    // After the unlock, so that the receiver does not wake into a held mutex.
    filled_.notify_one();
  }

  std::intptr_t receive() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return message_ != 0; });
    return std::exchange(message_, 0);
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::intptr_t message_ = 0;
};

WORKLOAD("wake/cross-thread", .substrate = "thread", .per = "round trip") {
  constexpr std::intptr_t goodbye = -1;
  Mailbox there;
  Mailbox back;
  std::thread echo([&] {
    for (std::intptr_t number; (number = there.receive()) != goodbye;) back.send(number + 1);
  });
  for (Rounds rounds(run, 1, 1); rounds.next();) {
    there.send(rounds.number());
    rounds.add(back.receive());
  }
  there.send(goodbye);
  echo.join();
}

}  // namespace
}  // namespace xtc::guest
