// Boost.Fiber, and a Boost.Context fiber that is unwound through the switch that it waits in.
#include <boost/context/fiber.hpp>
#include <boost/fiber/all.hpp>
#include <cstdio>

namespace {

struct Tally {
  long& total;
  long worth;
  ~Tally() { total += worth; }
};

long unwound(long worth) {
  long total = 0;
  boost::context::fiber([&](boost::context::fiber&& caller) {
    const Tally tally{total, worth};
    return std::move(caller).resume();
  }).resume();
  return total;
}

}  // namespace

int main() {
  long sum = 0;
  for (long worth = 1; worth <= 4; ++worth) sum += unwound(worth);
  boost::fibers::buffered_channel<long> channel(2);
  boost::fibers::fiber producer([&] {
    for (long i = 1; i <= 1000; ++i) channel.push(i);
    channel.close();
  });
  for (const long value : channel) sum += value;
  producer.join();
  std::printf("answer %ld\n", sum);
}
