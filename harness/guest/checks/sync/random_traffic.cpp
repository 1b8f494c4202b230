// Seeded senders, receivers, selects, timeouts and cancels on several loops and threads.
#include <deque>

#include "harness/guest/checks/cxx/support.hpp"
#include "harness/guest/checks/support/random.hpp"

namespace xtc::guest {
namespace {

struct Market {
  static constexpr int permits = 2;

  Channel<std::uint32_t> channels[3] = {Channel<std::uint32_t>(0), Channel<std::uint32_t>(1),
                                        Channel<std::uint32_t>(5)};
  Semaphore semaphore{permits};
  SharedMutex mutex;
  std::atomic<bool> is_closed{false};

  // Items are random, so a loss and a double do not make up for each other.
  std::atomic<std::uint32_t> in_transit{0};
  std::atomic<int> items{0}, permits_out{0}, readers{0};
  int writers = 0;  // plain, for ThreadSanitizer to watch
};

// A wait for one to three things. It gives back what it took when it goes.
class Move {
 public:
  Move(Market& market, Random& random) : market_(market), random_(random) {
    for (std::size_t index = 0; index < count; ++index) {
      constexpr Kind mix[] = {send, send, receive, receive, acquire, lock, lock_shared};
      xtc_channel_t* channel = market.channels[random.below(3)].native();
      const xtc_case_t choices[] = {xtc_on_send(channel, &item_), xtc_on_receive(channel, &got_),
                                    xtc_on_acquire(market.semaphore.native()),
                                    xtc_on_lock(market.mutex.native()),
                                    xtc_on_lock_shared(market.mutex.native())};
      kinds_[index] = mix[random.below(std::size(mix))];
      cases[index] = choices[kinds_[index]];
      channel_ = channel;
    }
  }
  Move(const Move&) = delete;
  Move& operator=(const Move&) = delete;
  ~Move() {
    if (done_ == acquire) --market_.permits_out, market_.semaphore.release();
    if (done_ == lock) --market_.writers, market_.mutex.unlock();
    if (done_ == lock_shared) --market_.readers, market_.mutex.unlock_shared();
  }

  std::int64_t short_timeout() { return random_.below(4) * 30 * microsecond; }
  std::int64_t any_timeout() { return random_.below(3) == 0 ? no_timeout : short_timeout(); }

  void make(std::int64_t timeout) {
    std::size_t chosen = 0;
    const int status = count == 1 ? call(timeout) : xtc_select(cases, count, &chosen, timeout);
    record(status, chosen);
  }

  void record(int status, std::size_t chosen) {
    if (status == XTC_E_AGAIN || status == XTC_E_ABORTED || status == XTC_E_CLOSED) return;
    REQUIRE_OK(status);
    done_ = kinds_[chosen];
    if (done_ == send) market_.in_transit += item_, ++market_.items;
    if (done_ == receive) market_.in_transit -= got_;
    if (done_ == acquire) REQUIRE_LT(market_.permits_out++, Market::permits);
    if (done_ == lock) REQUIRE_EQ(market_.writers++ + market_.readers, 0);
    if (done_ == lock_shared) ++market_.readers, REQUIRE(market_.writers == 0);
  }

 private:
  enum Kind { send, receive, acquire, lock, lock_shared, nothing };

  int call(std::int64_t timeout) {
    if (kinds_[0] == send) return xtc_channel_send(channel_, &item_, timeout);
    if (kinds_[0] == receive) return xtc_channel_receive(channel_, &got_, timeout);
    if (kinds_[0] == acquire) return xtc_sem_acquire(market_.semaphore.native(), timeout);
    return (kinds_[0] == lock ? xtc_mutex_lock : xtc_mutex_lock_shared)(market_.mutex.native(),
                                                                        timeout);
  }

  Market& market_;
  Random& random_;
  xtc_channel_t* channel_ = nullptr;
  const std::uint32_t item_ = static_cast<std::uint32_t>(1 + random_.below(INT32_MAX));
  std::uint32_t got_ = 0;
  Kind kinds_[3] = {};
  Kind done_ = nothing;

 public:
  const std::size_t count = static_cast<std::size_t>(1 + random_.below(3));
  xtc_case_t cases[3] = {};
};

void trade(Market& market, Random random) {
  while (!market.is_closed) {
    Move move(market, random);
    if (random.below(4) == 0) {
      with_timeout(std::chrono::nanoseconds(move.short_timeout()), [&] { move.make(no_timeout); });
    } else {
      move.make(move.any_timeout());
    }
    if (random.below(2) == 0) yield();
  }
}

Stackless<> make_move(Market& market, Random& random) {
  Move move(market, random);
  if (xtc_task_wait(move.cases, move.count, move.any_timeout()) == XTC_TASK_PENDING)
    co_await co::yield();
  std::size_t chosen = 0;
  const int status = xtc_task_waited(&chosen);
  move.record(status, chosen);
  co_await co::yield();
}

Stackless<> trade_stackless(Market& market, Random random) {
  while (!market.is_closed) {
    const Timeout timeout = random.below(4) == 0 ? Timeout(50us) : forever;
    co_await co::with_timeout(timeout, make_move(market, random));
  }
}

void run_market(int seed, int cancels) {
  stage(text("seed %d", seed));
  Random random(static_cast<std::uint64_t>(seed));
  const auto new_random = [&] {
    return Random(static_cast<std::uint64_t>(random.below(INT32_MAX)));
  };
  Market market;
  {
    const LoopThread loops[2];
    const auto start = [&] {
      const LoopThread& loop = loops[random.below(2)];
      if (random.below(2) == 0) return loop.spawn(trade_stackless(market, new_random()));
      return loop.spawn([&market, own = new_random()] { trade(market, own); });
    };
    std::deque<Thread> threads;
    for (int thread = 0; thread < seed % 3; ++thread)
      threads.emplace_back([&market, own = new_random()] { trade(market, own); });
    Task<> traders[8];
    for (Task<>& trader : traders) trader = start();
    for (int round = 0; round < cancels || market.items == 0; ++round) {
      {
        Move move(market, random);
        move.make(move.short_timeout());
      }
      const int victim = random.below(std::size(traders));
      traders[victim] = start();
    }
    // From here a wake that was lost is a hang.
    market.is_closed = true;
    for (auto& channel : market.channels) channel.close();
    for (Task<>& trader : traders) trader.get();
  }
  for (auto& channel : market.channels) {
    while (const auto item = channel.receive()) market.in_transit -= *item;
  }
  REQUIRE_EQ(market.in_transit.load(), 0);
  for (int permit = 0; permit <= Market::permits; ++permit)
    REQUIRE_EQ(market.semaphore.try_acquire(), permit < Market::permits);
  REQUIRE(market.mutex.try_lock());
}

CHECK("sync/random-traffic", "Random waits, timeouts and cancels lose and double nothing") {
  for (int seed = 0; seed < 3; ++seed) run_market(seed, 40);
}

CHECK("stress/random-traffic", "The same as sync/random-traffic, for longer", .slow = true) {
  for (int seed = 3; seed < 12; ++seed) run_market(seed, emulated() ? 40 : 200);
}

// A loop that uses something alone is favoured by its lock, until a thread takes the favour away.
void intrude(std::int64_t ns) {
  constexpr int moves_to_be_favoured = 600;
  Channel<int> channel(4);
  std::atomic<int> moves{0};
  std::atomic<bool> is_over{false};
  int balance = 0;
  const LoopThread loop;
  Task<> regular = loop.spawn([&] {
    for (int move = 1; !is_over; moves.store(move++, std::memory_order_relaxed)) {
      REQUIRE(channel.try_send(move));
      balance += move - channel.try_receive().value_or(0);
    }
  });
  int own_balance = 0;
  for (const std::int64_t end = xtc_now_ns() + ns; xtc_now_ns() < end;) {
    for (const int before = moves; moves < before + moves_to_be_favoured;)
      xtc_sleep_ns(10 * microsecond);
    REQUIRE(channel.try_send(-1));
    own_balance += -1 - channel.try_receive().value_or(0);
  }
  is_over = true;
  regular.get();
  REQUIRE_EQ(balance + own_balance, 0);
  REQUIRE(!channel.try_receive());
}

CHECK("sync/intruder", "A thread can break in on a channel that one loop has had to itself") {
  intrude(20 * millisecond);
}

CHECK("stress/intruder", "The same as sync/intruder, for longer", .native_only = true,
      .slow = true) {
  intrude(1000 * millisecond);
}

}  // namespace
}  // namespace xtc::guest
