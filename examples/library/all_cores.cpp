// An executor spreads fibers over one loop per core.
#include <xtc/xtc.hpp>

#include <cstdio>
#include <vector>

static bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

static int count_primes(int first, int end) {
  int count = 0;
  for (int number = first; number < end; ++number) count += is_prime(number);
  return count;
}

int main() {
  const xtc::Executor executor;
  std::vector<xtc::Task<int>> parts;
  for (int first = 0; first < 100'000; first += 1000) {
    parts.push_back(executor.spawn([first] { return count_primes(first, first + 1000); }));
  }
  executor.run();

  int total = 0;
  for (auto& part : parts) total += part.get();
  std::printf("%d primes\n", total);
}
