// Programs on the C library's contexts that are hard to watch. The argument chooses one. Each
// prints its answer, which must be the same with `watch` as without.
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t stack_size = 64 * 1024;

// Counts in a fiber, one step for each call of next().
class Counter {
 public:
  explicit Counter(char* stack = nullptr) : own_stack_(stack_size) {
    getcontext(&fiber_);
    fiber_.uc_stack = {};
    fiber_.uc_stack.ss_sp = stack ? stack : own_stack_.data();
    fiber_.uc_stack.ss_size = stack_size;
    fiber_.uc_link = nullptr;
    makecontext(&fiber_, count, 0);
  }

  long next() {
    starting = this;
    swapcontext(&caller_, &fiber_);
    return std::fegetround() == FE_TONEAREST ? value_ : -1;
  }

 private:
  static void count() {
    Counter* const self = starting;
    for (long i = 1;; ++i) {
      self->value_ = std::fegetround() == FE_TONEAREST ? i : -1;
      swapcontext(&self->fiber_, &self->caller_);
    }
  }

  static inline thread_local Counter* starting = nullptr;
  std::vector<char> own_stack_;
  ucontext_t caller_{};
  ucontext_t fiber_{};
  long value_ = 0;
};

long sum_of(Counter& counter, long steps) {
  long sum = 0;
  while (steps-- > 0) sum += counter.next();
  return sum;
}

long plain() {
  Counter counter;
  return sum_of(counter, 10);
}

// One fiber stays suspended, with its patterns, while another uses the same call site.
long sleeper() {
  Counter asleep;
  Counter busy;
  const long early = sum_of(asleep, 3);
  return early + sum_of(busy, 20000) + sum_of(asleep, 3);
}

long threads() {
  std::atomic<long> sum = 0;
  std::atomic<int> ready = 0;
  std::vector<std::thread> all(4);
  for (std::thread& thread : all) {
    thread = std::thread([&] {
      Counter counter;
      for (++ready; ready < 4;) {  // spins, without a system call
      }
      sum += sum_of(counter, 100);
    });
  }
  for (std::thread& thread : all) thread.join();
  return sum;
}

// Two fibers run at the same addresses, and each one's stack is copied out while the other runs.
long copying() {
  static char shared[stack_size];
  std::vector<char> copies[2];
  std::vector<Counter> counters;
  counters.reserve(2);
  for (std::vector<char>& copy : copies) {
    counters.emplace_back(shared);
    copy.assign(shared, shared + stack_size);
  }
  long sum = 0;
  for (int turn = 0; turn < 21; ++turn) {
    std::memcpy(shared, copies[turn % 2].data(), stack_size);
    sum += counters[turn % 2].next();
    copies[turn % 2].assign(shared, shared + stack_size);
  }
  return sum;
}

long twice() {
  static ucontext_t mark;
  static volatile long returns = 0;
  getcontext(&mark);
  returns = returns + 1;
  if (returns < 5) setcontext(&mark);
  return returns;
}

long forking() {
  Counter counter;
  const long before = sum_of(counter, 3);
  if (fork() == 0) _exit(static_cast<int>(sum_of(counter, 3)));
  int status = 0;
  wait(&status);
  return before + sum_of(counter, 3) + (WIFEXITED(status) ? WEXITSTATUS(status) : -100);
}

long signals() {
  static volatile std::sig_atomic_t ticks = 0;
  std::signal(SIGALRM, [](int) { ticks = ticks + 1; });
  const itimerval often{{0, 3000}, {0, 3000}};
  setitimer(ITIMER_REAL, &often, nullptr);
  Counter counter;
  const long sum = sum_of(counter, 150);
  while (ticks == 0) pause();
  return sum;
}

}  // namespace

// A switch as a runtime wraps it, which throws to cancel the fiber that it has resumed.
extern "C" [[gnu::noipa]] long cancellable_next(Counter& counter) {
  const long value = counter.next();
  if (value % 3 == 0) throw value;
  return value;
}

namespace {

long throwing() {
  Counter counter;
  long sum = 0;
  double weight = 1;
  for (long turn = 1; turn <= 12; ++turn, weight *= 2) {
    try {
      sum += cancellable_next(counter) * turn;
    } catch (long value) {
      sum += value * static_cast<long>(weight) - turn;
    }
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const std::pair<std::string_view, long (*)()> scenes[] = {
      {"plain", plain}, {"sleeper", sleeper}, {"threads", threads}, {"copying", copying},
      {"twice", twice}, {"forking", forking}, {"signals", signals}, {"throwing", throwing}};
  for (const auto& [name, scene] : scenes) {
    if (argc > 1 && name == argv[1]) return std::printf("answer %ld\n", scene()) < 0;
  }
  return 2;
}
