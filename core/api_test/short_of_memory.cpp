// Seeded programs of loops, threads, spawns and cancels, in which allocations fail at random. The
// linker's --wrap sends them here. Work may be refused; what was accepted must end, and leak
// nothing.
//
//   xtc-short-of-memory [FIRST-SEED [COUNT]]
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#include <xtc/xtc.hpp>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <optional>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Random = std::minstd_rand;

// Allocations fail in runs of `run_length`, one run in `one_in`.
std::atomic<unsigned> one_in{0}, run_length{1}, allocations{0};
std::atomic<unsigned> failures{0}, refusals{0}, jobs_done{0};
unsigned seed = 0;

bool must_fail() {
  constexpr auto relaxed = std::memory_order_relaxed;  // or this would hide races from a sanitizer
  const unsigned odds = one_in.load(relaxed);
  const unsigned run = allocations.fetch_add(1, relaxed) / run_length.load(relaxed);
  if (odds == 0 || (run * 2654435761U >> 12) % odds != 0) return false;
  failures.fetch_add(1, relaxed);
  errno = ENOMEM;
  return true;
}

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "seed %u: %s\n", seed, promise);
  std::abort();
}

// Counts the closures and frames that have not been destroyed.
struct Token {
  Token() noexcept { live.fetch_add(1, std::memory_order_relaxed); }
  Token(const Token&) noexcept : Token() {}
  Token& operator=(const Token&) = default;
  ~Token() { live.fetch_sub(1, std::memory_order_relaxed); }
  static inline std::atomic<int> live{0};
};

// In a handler. Any other exception goes on, and a cancel with it.
void expect_refusal() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
  } catch (const xtc::Error& error) {
    const int code = error.code();
    require(code == XTC_E_NOMEM || code == XTC_E_RESOURCE || code == XTC_E_ABORTED, error.what());
  }
  refusals.fetch_add(1, std::memory_order_relaxed);
}

void attempt(auto call) try { call(); } catch (...) {
  expect_refusal();
}

unsigned job(unsigned number, int depth);
xtc::Stackless<unsigned> stackless_job(unsigned number, int depth, Token = {});

xtc::Task<unsigned> start_job(const auto& place, unsigned number, int depth) {
  if (number % 2 == 0) return place.spawn(stackless_job(number, depth));
  const xtc::SpawnOptions options{number % 3 == 0 ? "named" : nullptr,
                                  number % 5 == 0 ? std::size_t{512} << 10 : 0};
  return place.spawn(options, [=, token = Token()] { return job(number, depth); });
}

void await_job(xtc::Task<unsigned> task, unsigned number) {
  task.wait();
  require(task.cancelled() || task.get() == number, "a task that was accepted gives its result");
}

void run_group(Random& random, int depth) {
  xtc::TaskGroup group;
  for (unsigned left = 1 + random() % 3; left != 0; --left)
    group.spawn([number = unsigned(random()), depth, token = Token()] { job(number, depth); });
  group.spawn(stackless_job(unsigned(random()), depth));
  if (random() % 4 != 0) group.wait();
}

void talk_to_process() {
  const xtc::Pid pid = xtc::spawn_process(
      xtc::this_loop(), [token = Token()] { attempt([] { xtc::receive(100us); }); });
  xtc_send_wait(pid, "hello", 5, -1);
}

void wait_on_socket() {
  int pair[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0, "a socket pair can be had");
  xtc_socket_t* ends[2] = {};
  for (int end = 0; end < 2; ++end) {
    if (xtc_socket_adopt(pair[end], &ends[end]) != XTC_OK) close(pair[end]);
  }
  const xtc::Socket near(ends[0]), far(ends[1]);
  if (!near || !far) return;
  xtc::Channel<Token> channel(1);
  xtc::select(xtc::on_readable(near, [] {}), xtc::on_receive(channel, [](const auto&) {}),
              xtc::on_timeout(20us, [] {}));
}

void act(Random& random, int depth) {
  static const xtc::FiberLocal<Token> local;
  const auto number = unsigned(random());
  switch (random() % (depth > 0 ? 11 : 6)) {
    case 0: return xtc::defer([token = Token()] {});
    case 1: return static_cast<void>(local.get());
    case 2: return xtc::blocking([] {});
    case 3: return static_cast<void>(xtc::with_timeout(20us, [] { xtc::sleep_for(1h); }));
    case 4: return talk_to_process();
    case 5: return wait_on_socket();
    case 6: return start_job(xtc::this_loop(), number, depth - 1).detach();
    case 7: return run_group(random, depth - 1);
    case 8: {
      const xtc::Timer timer = xtc::this_loop().after(10us, [token = Token()] {});
      const auto dropped = start_job(xtc::this_loop(), number, depth - 1);
      return xtc::yield();
    }
    default: return await_job(start_job(xtc::this_loop(), number, depth - 1), number);
  }
}

unsigned job(unsigned number, int depth) {
  Random random(number);
  for (int step = 0; step < 3; ++step) attempt([&] { act(random, depth); });
  require(xtc_proc_sleep(1000) == XTC_OK, "a fiber can sleep with no memory");
  jobs_done.fetch_add(1, std::memory_order_relaxed);
  return number;
}

xtc::Stackless<unsigned> stackless_job(unsigned number, int depth, Token) {
  Random random(number);
  try {
    xtc::Task<unsigned> child;
    if (depth > 0) child = start_job(xtc::this_loop(), unsigned(random()), depth - 1);
    co_await xtc::co::sleep_for(10us);
    if (depth > 0)
      co_await xtc::co::with_timeout(50us, stackless_job(unsigned(random()), depth - 1));
    if (depth > 0 && random() % 2 == 0) co_await child;
  } catch (...) {
    expect_refusal();
  }
  co_return number;
}

// A plain thread's share. Some of its tasks are still running when it returns.
void drive(const auto& place, unsigned own_seed) {
  Random random(own_seed);
  xtc::Task<unsigned> kept[3];
  for (int round = 0; round < 12; ++round) {
    attempt([&] {
      const auto number = unsigned(random());
      xtc::Task<unsigned> task = start_job(place, number, 3);
      switch (random() % 4) {
        case 0: return task.detach();
        case 1: return await_job(std::move(task), number);
        default: kept[random() % std::size(kept)] = std::move(task);
      }
    });
  }
}

// The place runs on a thread of its own while two others use it.
template <class Place>
void run_program(auto... arguments) {
  constexpr unsigned odds[] = {3, 10, 40};
  const auto start_failing = [&] { one_in = odds[seed % 3]; };
  run_length = seed % 5 == 0 ? 40 : 1;
  start_failing();
  std::optional<Place> place;
  for (int tries = 0; tries < 5 && !place; ++tries) attempt([&] { place.emplace(arguments...); });

  one_in = 0;  // for the test's own needs
  if (!place) place.emplace(arguments...);
  xtc::Semaphore is_running(0), go(0), never(0);
  place->spawn([&] { is_running.release(), never.acquire(); }).detach();
  std::thread runner([&] { place->run(); });
  std::thread second([&] { go.acquire(), drive(*place, 2 * seed + 1); });
  is_running.acquire();
  start_failing();
  go.release();
  drive(*place, 2 * seed + 2);
  second.join();
  place->stop();
  runner.join();
  place.reset();
  one_in = 0;
  require(Token::live == 0, "each closure and frame is destroyed");
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(Result, name, failure, parameters, ...)           \
  extern "C" Result __real_##name parameters;                  \
  extern "C" Result __wrap_##name parameters {                 \
    return must_fail() ? failure : __real_##name(__VA_ARGS__); \
  }
// NOLINTEND(bugprone-macro-parentheses)

WRAP(void*, malloc, nullptr, (size_t size), size)
WRAP(void*, calloc, nullptr, (size_t count, size_t size), count, size)
WRAP(void*, mmap, MAP_FAILED, (void* at, size_t size, int access, int flags, int fd, off_t offset),
     at, size, access, flags, fd, offset)
WRAP(int, mprotect, -1, (void* at, size_t size, int access), at, size, access)
// The forms of operator new.
WRAP(void*, _Znwm, throw std::bad_alloc(), (size_t size), size)
WRAP(void*, _ZnwmSt11align_val_t, throw std::bad_alloc(), (size_t size, size_t to), size, to)
WRAP(void*, _ZnwmRKSt9nothrow_t, nullptr, (size_t size, void* tag), size, tag)
WRAP(void*, _ZnamRKSt9nothrow_t, nullptr, (size_t size, void* tag), size, tag)
WRAP(void*, _ZnwmSt11align_val_tRKSt9nothrow_t, nullptr, (size_t size, size_t to, void* tag), size,
     to, tag)

int main(int argc, char** argv) {
  const auto argument = [&](int index, unsigned otherwise) {
    return index < argc ? unsigned(std::strtoul(argv[index], nullptr, 10)) : otherwise;
  };
  seed = argument(1, 0);
  for (const unsigned end = seed + argument(2, 150); seed != end; ++seed) {
    alarm(100);
    seed % 2 == 0 ? run_program<xtc::Loop>() : run_program<xtc::Executor>(3);
  }
  require(failures != 0 && refusals != 0 && jobs_done != 0, "some work is refused, and some done");
  std::printf("pass: %u allocations failed, %u calls were refused, %u jobs ran to their end\n",
              failures.load(), refusals.load(), jobs_done.load());
}
