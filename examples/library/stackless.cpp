// C++20 coroutines share the loop with stackful fibers, and each kind can await the other.
#include <xtc/xtc.hpp>

#include <cstdio>

using namespace std::chrono_literals;

static xtc::Stackless<int> add_up() {
  xtc::Task<int> stackful = xtc::spawn([] {
    xtc::sleep_for(1ms);
    return 2;
  });
  const int delayed = co_await xtc::co::after(5ms, 40);
  co_return delayed + co_await stackful;
}

int main() {
  const xtc::Loop loop;
  std::printf("%d\n", loop.spawn(add_up()).get());
}
