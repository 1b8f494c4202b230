#include "harness/host/system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "harness/host/system/console.hpp"
#include "harness/host/system/interrupt.hpp"
#include "harness/host/system/spawn.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {
namespace {

using namespace std::chrono_literals;

Descriptor nonblocking(Descriptor descriptor) {
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  return descriptor;
}

std::string as_shell_command(const Invocation& invocation) {
  std::string line;
  if (!invocation.directory.empty()) line += "cd " + shell_quoted(invocation.directory) + " && ";
  for (const auto& [name, value] : invocation.environment) {
    if (value) line += name + "=" + shell_quoted(*value) + " ";
  }
  return line + shell_line(invocation.words);
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

}  // namespace

Ending ending_of(const siginfo_t& info) {
  return info.si_code == CLD_EXITED ? Ending{info.si_status}
                                    : Ending{0, signal_name(info.si_status)};
}

std::string Ending::describe() const {
  return signal.empty() ? fmt::format("exited with status {}", exit_status)
                        : "was killed by " + signal;
}

Child::Child(const Invocation& invocation) : stops_its_children_(invocation.stops_its_children) {
  say_if_verbose("+ " + as_shell_command(invocation));
  Pipe input, output, errors;
  pid_ = spawn(invocation, {input.read.get(), output.write.get(), errors.write.get()});
  input_ = nonblocking(std::move(input.write));
  outputs_ = {nonblocking(std::move(output.read)), nonblocking(std::move(errors.read))};
}

Child::~Child() {
  if (stops_its_children_ && !has_ended()) {
    kill(-pid_, SIGTERM);
    let_finish(Clock::now() + 5s);
  }
  input_ = {};
  // Nothing less stops a QEMU that spins. The leader is reaped only now, so its id is still ours.
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  // Its orphans have become our children. One that sudo started may be beyond our signal.
  const Deadline deadline = Clock::now() + 2s;
  while (waitpid(-pid_, nullptr, WNOHANG) >= 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(200us);
  }
}

void Child::send(std::string_view text) {
  unsent_ += text;
  deliver();
}

void Child::close_input_when_sent() {
  closing_input_ = true;
  deliver();
}

void Child::let_finish(Deadline deadline) {
  input_ = {};
  while (!has_ended() && Clock::now() < deadline) {
    if (!collect()) std::this_thread::sleep_for(1ms);
  }
}

Child::Event Child::wait(Deadline deadline) {
  for (;;) {
    throw_if_interrupted();
    const bool ended = has_ended();
    deliver();
    if (collect()) return Event::text;
    if (ended) return Event::ended;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left <= 0ms) return Event::timed_out;

    // The pipes close just before an exit, unless a grandchild such as Wine's server holds them.
    const auto until_next_look = outputs_[0].is_open() || outputs_[1].is_open() ? 50ms : 1ms;
    pollfd watched[] = {{outputs_[0].get(), POLLIN, 0},
                        {outputs_[1].get(), POLLIN, 0},
                        {unsent_.empty() ? -1 : input_.get(), POLLOUT, 0},
                        {interrupt_descriptor(), POLLIN, 0}};
    poll(watched, std::size(watched), static_cast<int>(std::min(left, until_next_look).count()));
  }
}

bool Child::has_ended() {
  siginfo_t info{};
  if (!ending_ && waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid != 0) {
    ending_ = ending_of(info);
  }
  return ending_.has_value();
}

void Child::deliver() {
  if (!unsent_.empty()) {
    const ssize_t count = write(input_.get(), unsent_.data(), unsent_.size());
    if (count >= 0) unsent_.erase(0, count);
    if (count < 0 && errno != EAGAIN) unsent_.clear();  // it has gone; wait() will say how
  }
  if (closing_input_ && unsent_.empty()) input_ = {};
}

bool Child::collect() {
  bool any = false;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (!outputs_[i].is_open()) continue;
    char buffer[1 << 16];
    const ssize_t count = read(outputs_[i].get(), buffer, sizeof buffer);
    if (count == 0) outputs_[i] = {};
    if (count <= 0) continue;
    texts_[i].append(buffer, count);
    any = true;
  }
  return any;
}

Finished run_tool(const Invocation& invocation) {
  constexpr std::size_t max_text_bytes = 64 << 20;
  const Deadline deadline = Clock::now() + 2h;
  Child child(invocation);
  child.close_input_when_sent();
  for (Child::Event event; (event = child.wait(deadline)) != Child::Event::ended;) {
    if (event == Child::Event::timed_out ||
        child.output().size() + child.errors().size() > max_text_bytes) {
      throw InconclusiveError(invocation.words.front() + " does not finish");
    }
  }
  return {child.ending(), std::move(child.output()), std::move(child.errors())};
}

}  // namespace xtc::host
