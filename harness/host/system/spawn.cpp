// The only file that includes Boost.Process.
#include "harness/host/system/spawn.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/version.hpp>
#include <csignal>
#include <mutex>

// Boost 1.86 moved this interface to v1/, and 1.88 gave its old name to another.
#define BOOST_PROCESS_USE_STD_FS
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/search_path.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
namespace process = boost::process;
#endif

#include "harness/utility/error.hpp"

namespace xtc::host {
namespace {

// Runs between fork and exec, so it makes system calls only.
bool prepare_child(const Invocation& invocation, const std::array<int, 3>& standard_streams) {
  setsid();
  prctl(PR_SET_PDEATHSIG, invocation.stops_its_children ? SIGTERM : SIGKILL);
  std::signal(SIGPIPE, SIG_DFL);
  // Checks crash on purpose, and QEMU would leave a core file for each.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (int stream = 0; stream < 3; ++stream) dup2(standard_streams[stream], stream);
  return invocation.directory.empty() || chdir(invocation.directory.c_str()) == 0;
}

process::environment environment_for(const Invocation& invocation) {
  process::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : invocation.environment) {
    environment.erase(name);
    if (value) environment.set(name, *value);
  }
  return environment;
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
  }
  const std::filesystem::path path = process::search_path(name);
  return path.empty() ? std::nullopt : std::optional(std::filesystem::absolute(path).string());
}

int spawn(const Invocation& invocation, const std::array<int, 3>& standard_streams) {
  const std::string& name = invocation.words.front();
  const std::optional<std::string> program = find_program(name);
  if (!program) throw InconclusiveError("cannot run " + name + ": no such program");

  // Boost opens a pipe and only then marks it close-on-exec. Another thread's child could inherit
  // it in between, and this call would block for as long as that child lived.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  try {
    process::child child(
        process::exe = *program,
        process::args = Words(invocation.words.begin() + 1, invocation.words.end()),
        environment_for(invocation), process::extend::on_exec_setup = [&](auto&) {
          if (!prepare_child(invocation, standard_streams)) _exit(127);
        });
    child.detach();
    return child.id();
  } catch (const std::system_error& error) {
    throw InconclusiveError("cannot run " + name + ": " + error.code().message());
  }
}

}  // namespace xtc::host
