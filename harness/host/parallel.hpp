#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>

namespace xtc::host {

// The processors that this process may use.
std::size_t processor_count();

// Hands out the numbers below `count`, each once and in order.
class Tickets {
 public:
  explicit Tickets(std::size_t count) : count_(count) {}
  std::optional<std::size_t> take() {
    const std::size_t ticket = next_++;
    return ticket < count_ ? std::optional(ticket) : std::nullopt;
  }
  void withdraw() { next_ = count_; }

 private:
  std::size_t count_;
  std::atomic<std::size_t> next_{0};
};

// Runs `worker` on up to `threads` threads that share `count` tickets. The first exception
// withdraws the rest, and is thrown again once every thread has stopped.
void share_work(std::size_t count, std::size_t threads,
                const std::function<void(Tickets&)>& worker);

// The same, for workers that keep nothing from one ticket to the next.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t)>& body);

}  // namespace xtc::host
