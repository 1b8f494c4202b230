// Boost.Fiber, on its default round-robin scheduler and without guard pages.
#include <sys/mman.h>

#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/fixedsize_stack.hpp>
#include <boost/fiber/operations.hpp>
#include <boost/fiber/pooled_fixedsize_stack.hpp>

#include "harness/guest/jobs/footprint.hpp"
#include "harness/guest/jobs/ring.hpp"
#include "harness/guest/jobs/rounds.hpp"

namespace xtc::guest {
namespace {

namespace fibers = boost::fibers;
using Channel = fibers::buffered_channel<std::intptr_t>;
constexpr const char* peer = "boost-fiber";

// The pool is the fastest way to spawn. Fibers that live long do better on malloc's stacks, whose
// tops do not all share a page offset.
fibers::fiber spawn_lasting(auto body) {
  return {std::allocator_arg, fibers::fixedsize_stack(peer_stack_size), body};
}

class FiberRing {
 public:
  explicit FiberRing(std::uint64_t size) : ring_(size, [this] { paused_.push(0); }) {
    while (fibers_.size() < size) {
      fibers_.push_back(spawn_lasting([&ring = ring_] {
        for (auto turn = ring.take_seat(); ring.take(turn);) boost::this_fiber::yield();
      }));
    }
  }
  ~FiberRing() {
    ring_.close();
    for (fibers::fiber& fiber : fibers_) fiber.join();
  }

  void measure(Run& run) {
    ring_.arm(run);
    paused_.value_pop();
  }

 private:
  Channel paused_{2};
  Ring ring_;
  std::vector<fibers::fiber> fibers_;
};

template <std::uint64_t Size>
void yield_ring(Run& run) {
  run.keep<FiberRing>(Size).measure(run);
}

template <std::uint64_t Size>
void spawn(Run& run) {
  fibers::pooled_fixedsize_stack pool(peer_stack_size);
  std::vector<fibers::fiber> batch(Size);
  for (Rounds rounds(run, Size, Size); rounds.next();) {
    for (fibers::fiber& fiber : batch) {
      fiber = {std::allocator_arg, pool, [&rounds] { rounds.add(rounds.number() + 1); }};
    }
    for (fibers::fiber& fiber : batch) fiber.join();
  }
}

void ping_pong(Run& run) {
  Channel there(2);
  Channel back(2);
  fibers::fiber echo = spawn_lasting([&] {
    for (const std::intptr_t number : there) back.push(number + 1);
  });
  for (Rounds rounds(run, 2, 1); rounds.next();) {
    there.push(rounds.number());
    rounds.add(back.value_pop());
  }
  there.close();
  echo.join();
}

// Page-aligned stacks with no header, so that a parked fiber touches one page and no more.
struct MappedStack {
  static boost::context::stack_context allocate() {
    void* base = mmap(nullptr, peer_stack_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    REQUIRE(base != MAP_FAILED);
    return {.size = peer_stack_size, .sp = static_cast<char*>(base) + peer_stack_size};
  }
  static void deallocate(boost::context::stack_context& stack) {
    munmap(static_cast<char*>(stack.sp) - stack.size, stack.size);
  }
};

class Parking {
 public:
  ~Parking() {
    gate_.close();
    while (parked_ > 0) boost::this_fiber::yield();
  }

  void park(std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
      fibers::fiber(std::allocator_arg, MappedStack(), [this] {
        std::intptr_t nothing = 0;
        ++parked_;
        gate_.pop(nothing);
        --parked_;
      }).detach();
    }
    boost::this_fiber::yield();
  }
  std::uint64_t parked() const { return parked_; }

 private:
  Channel gate_{2};
  std::uint64_t parked_ = 0;
};

[[maybe_unused]] const bool added = add_workloads({
    {yield_ring<2>, "yield/2", peer, "ns", "yield"},
    {yield_ring<1000>, "yield/1000", peer, "ns", "yield"},
    {yield_ring<50'000>, "yield/50000", peer, "ns", "yield"},
    {spawn<1>, "spawn/one", peer, "ns", "fiber"},
    {spawn<spawn_batch>, "spawn/batch", peer, "ns", "fiber"},
    {ping_pong, "message/ping-pong", peer, "ns", "message"},
    {measure_footprint<Parking>, "memory/parked", peer, "bytes", "fiber"},
});

}  // namespace
}  // namespace xtc::guest
