// tree/group on oneTBB, which is timed by a program that lies beside this one.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <sstream>
#include <string>

#include "harness/guest/jobs/tree.hpp"
#include "harness/guest/workload.hpp"

namespace xtc::guest {
namespace {

template <int threads>
void tree_on_onetbb(Run& run) {
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("xtc-onetbb-tree");
  std::string count = std::to_string(threads);
  const std::array<char*, 3> arguments{program.data(), count.data(), nullptr};
  int ends[2];
  REQUIRE_OK(pipe(ends));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  if (posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) != 0)
    skip("xtc-onetbb-tree is not beside this guest");
  posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  waitpid(child, &status, 0);
  REQUIRE_EQ(status, 0);

  std::array<char, 64> text{};
  REQUIRE(read(ends[0], text.data(), text.size() - 1) > 0);
  for (const int end : ends) close(end);
  std::uint64_t wall_ns = 0;
  std::uint64_t cpu_ns = 0;
  REQUIRE(std::istringstream(text.data()) >> wall_ns >> cpu_ns);
  run.add(tree::leaves, wall_ns, cpu_ns);
}

[[maybe_unused]] const bool added =
    add_workloads({whole_run(tree_on_onetbb<1>, "tree/group", "onetbb", "leaf"),
                   whole_run(tree_on_onetbb<2>, "tree/group-2", "onetbb", "leaf")});

}  // namespace
}  // namespace xtc::guest
