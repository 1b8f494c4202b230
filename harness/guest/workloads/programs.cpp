// Whole programs, through the C++ API with every default.
#include "harness/guest/jobs/programs.hpp"

#include <xtc/xtc.hpp>

#include "harness/guest/jobs/unwinding.hpp"
#include "harness/guest/workloads/support.hpp"
#ifdef __linux__
#include "harness/guest/jobs/serve.hpp"
#endif

namespace xtc::guest {
namespace {

struct Libxtc {
  static void run(auto body) {
    try {
      Loop().spawn(body).get();
    } catch (const Error& error) {
      require_spawned(error.code());
    }
  }
  static auto spawn(auto body) { return xtc::spawn(body); }
  static void yield() { xtc::yield(); }
  static void sleep_for(Duration duration) { xtc::sleep_for(duration); }

  using Mutex = xtc::Mutex;
  struct Channel : xtc::Channel<std::uint64_t> {
    using xtc::Channel<std::uint64_t>::Channel;
    bool receive(std::uint64_t& item) {
      const auto received = xtc::Channel<std::uint64_t>::receive();
      if (received) item = *received;
      return received.has_value();
    }
  };
};

template <class Place, auto... arguments>
void tree_of_groups(Run& run) {
  run.start();
  const auto sum = [] { return tree::sum_by_groups<TaskGroup>(0, tree::leaves); };
  REQUIRE_EQ(Place(arguments...).spawn(sum).get(), tree::sum);
  run.stop(tree::leaves);
}

void cancel_sleepers(Run& run) {
  Libxtc::run([&] {
    std::vector<Task<>> sleepers(unwinding::fibers);
    for (std::uint64_t round = 0; round < unwinding::rounds; ++round) {
      for (Task<>& sleeper : sleepers) sleeper = spawn([] { sleep_for(std::chrono::hours(1)); });
      yield();
      run.start();
      for (const Task<>& sleeper : sleepers) sleeper.cancel();
      for (const Task<>& sleeper : sleepers) sleeper.wait();
      run.stop(sleepers.size());
      REQUIRE(sleepers.back().cancelled());
    }
  });
}

[[maybe_unused]] const bool programs_added =
    programs::add_all<Libxtc>("") &&
    add_workloads({whole_run(tree_of_groups<Loop>, "tree/group", "", "leaf"),
                   whole_run(tree_of_groups<Executor, 2>, "tree/group-2", "", "leaf"),
                   whole_run(cancel_sleepers, "cancel/sleepers", "", "fiber")});

#ifdef __linux__
void echo_in_fibers(const std::vector<int>& sockets) {
  Libxtc::run([&] {
    programs::run_all<Libxtc>(sockets.size(), [&](std::uint64_t i) {
      const Socket client = Socket::adopt(sockets[i]);
      serve::Buffer buffer;
      while (const std::size_t size = client.read(buffer)) client.write({buffer.data(), size});
    });
  });
}

[[maybe_unused]] const bool servers_added = serve::add_all<echo_in_fibers>("", true);
#endif

}  // namespace
}  // namespace xtc::guest
