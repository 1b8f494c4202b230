#include "harness/host/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace xtc::host {

std::size_t processor_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void share_work(std::size_t count, std::size_t threads,
                const std::function<void(Tickets&)>& worker) {
  Tickets tickets(count);
  std::once_flag first;
  std::exception_ptr failure;
  const auto guarded_worker = [&] {
    try {
      worker(tickets);
    } catch (...) {
      tickets.withdraw();
      std::call_once(first, [&] { failure = std::current_exception(); });
    }
  };
  std::vector<std::jthread> pool;
  while (pool.size() < std::min(count, threads)) pool.emplace_back(guarded_worker);
  pool.clear();
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t)>& body) {
  share_work(count, threads, [&](Tickets& tickets) {
    while (const auto ticket = tickets.take()) body(*ticket);
  });
}

}  // namespace xtc::host
