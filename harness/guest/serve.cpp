#include "harness/guest/serve.hpp"

#include <algorithm>
#include <cstdio>

#include "harness/guest/check.hpp"
#include "harness/guest/identity.hpp"
#include "harness/guest/session.hpp"
#include "harness/guest/system/system.hpp"
#include "harness/guest/workload.hpp"

namespace xtc::guest {
namespace {

using protocol::Status;

// The last workload's costly set-up: see Run::keep.
struct {
  const Workload* owner = nullptr;
  std::shared_ptr<void> fixture{};
} kept;

void run_reference(Run& run) {
  std::uint32_t chain = 1;
  run.start();
  for (std::uint64_t left = run.operations(); left > 0; --left) {
    chain = chain * chain + 1;
    asm volatile("" : "+r"(chain));
  }
  run.stop(run.operations());
}

void begin(const std::string& poller, bool emulated) {
  session().poller = poller;
  session().emulated = emulated;
  set_environment("XTC_POLLER", poller.c_str());
}

const Check& prepare(const protocol::RunCheck& request) {
  const auto check = std::find_if(checks().begin(), checks().end(),
                                  [&](const Check& c) { return c.name == request.name; });
  if (check == checks().end()) abandon({Status::error, "no check is named " + request.name});
  begin(request.poller, request.emulated);
  session().waivers = request.waivers;
  session().ignored_registers = request.ignored_registers;
  return *check;
}

const Workload& prepare(const protocol::RunWorkload& request) {
  const auto workload =
      std::find_if(workloads().begin(), workloads().end(), [&](const Workload& w) {
        return w.name == request.name && w.substrate == request.substrate;
      });
  if (workload == workloads().end()) {
    abandon({Status::error, "no workload is named " + request.name});
  }
  if (kept.owner != &*workload || session().poller != request.poller) kept = {&*workload};
  begin(request.poller, request.emulated);
  return *workload;
}

void run_check(const Check& check) {
  if (const char* reason = check.why_not()) skip(reason);
  check.body();
  if (session().expects_death) fail("the program should have ended, but it ran on");
  const std::string& warnings = session().warnings;
  session().send(protocol::Verdict{warnings.empty() ? Status::pass : Status::warn, warnings});
}

// Returns whether this process is still fit for another request.
bool serve_in_child_if_asked(const protocol::RunCheck& request) {
  // Before the fork, as an emulator would translate this code again in every child.
  const Check& check = prepare(request);
  if (request.fork) {
    if (const auto ended = run_forked([&] { run_check(check); }, request.emulated)) {
      session().send(*ended);
      return true;
    }
  }
  run_check(check);
  return false;
}

bool read_line(std::string& line) {
  line.clear();
  for (int c = std::getchar(); c != EOF; c = std::getchar()) {
    if (c == '\n') return true;
    line += static_cast<char>(c);
  }
  return !line.empty();
}

}  // namespace

void serve(const protocol::Describe&) {
  session().send(identity());
  for (const protocol::PollerInfo& poller : pollers()) session().send(poller);
  for (const Check& c : checks()) {
    session().send(protocol::CheckInfo{c.name, c.promise, c.depends_on, c.per_poller, c.native_only,
                                       c.slow, c.why_not() == nullptr});
  }
  for (const Workload& w : workloads()) {
    session().send(protocol::WorkloadInfo{w.name, w.substrate, w.unit, w.per, w.per_poller,
                                          w.deterministic, w.native_only, w.on_request,
                                          w.whole_run});
  }
  session().send(protocol::Verdict{Status::pass});
}

void serve(const protocol::RunCheck& request) { run_check(prepare(request)); }

void serve(const protocol::RunWorkload& request) {
  const bool is_reference = request.name == protocol::reference_workload;
  const auto body = is_reference ? run_reference : prepare(request).body;
  Run run(std::max<std::uint64_t>(request.operations, 1), kept.fixture);
  body(run);
  if (run.done() == 0) fail("the workload measured nothing");
  session().send(protocol::Measurement{run.done(), run.wall_ns(), run.cpu_ns(), run.value()});
}

void end_service() { kept = {}; }

void serve_host() {
  session().send(protocol::Started{});
  for (std::string line; read_line(line);) {
    const auto request = protocol::decode_request(line);
    if (!request) abandon({Status::error, "the guest cannot read this request: " + line});
    if (const auto* check = std::get_if<protocol::RunCheck>(&*request)) {
      if (!serve_in_child_if_asked(*check)) return;
    } else {
      std::visit([](const auto& alternative) { serve(alternative); }, *request);
    }
  }
}

}  // namespace xtc::guest
