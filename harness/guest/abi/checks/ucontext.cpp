// What POSIX promises of the `ucontext` shape beyond a switch.
#ifndef _WIN32
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#endif

#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"
#include "harness/guest/system/system.hpp"

namespace xtc::guest::abi {
namespace {

const char* unless_ucontext() {
  return subject::traits().shape == subject::Shape::ucontext ? nullptr
                                                             : "only for the ucontext shape";
}

void inspect_result(const Hop& hop, Defects& defects) {
  const char* role = hop.is_switch() ? "switch" : hop.role;
  const auto result = static_cast<std::uint32_t>(hop.arrival.results[0]);
  if (hop.at_entry || role == std::string_view("make") || result == 0) return;
  defects.add({role, text("%s does not return 0, which is how a caller knows that it worked", role),
               hop.mismatch(0, result)});
}

void inspect_stack_pointer(const Hop& hop, Defects& defects) {
  if (hop.at_entry || hop.arrival.sp == hop.to.sp_on_return) return;
  defects.add(changed_stack_pointer(hop.to.sp_on_return, hop.arrival.sp, hop.when()));
}

// Of a plain tour, which other checks report.
Defects known_defects(std::vector<Inspection> inspections) {
  Rig rig(std::move(inspections));
  rig.tour();
  if (rig.defects().has(Rig::derailed)) rig.defects().fail_if_any();
  return rig.defects();
}

#ifndef _WIN32

using Ints = std::array<int, 10>;
constexpr Ints passed = {0x11111111, -2, 0x33333333, -4, 0x55555555, -6, 0x77777777, -8, 9, -10};

// What the next fiber is made with, and what its function has seen.
struct {
  int count = 0;
  ucontext_t* link = nullptr;
  bool has_run = false;
  Ints received{};
} posix_fiber;

ucontext_t& ucontext_of(const Context& context) { return at<ucontext_t>(context.memory.begin()); }

void make_posix_fiber(Context* fiber) {
  ucontext_of(*fiber).uc_link = posix_fiber.link;
  const Ints& a = passed;
  reinterpret_cast<void (*)(ucontext_t*, Word, int, ...)>(subject::traits().make)(
      &ucontext_of(*fiber), fiber->entry, posix_fiber.count, a[0], a[1], a[2], a[3], a[4], a[5],
      a[6], a[7], a[8], a[9]);
}

// Those past the count are read but not looked at.
void take_arguments(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  posix_fiber.received = {a, b, c, d, e, f, g, h, i, j};
  posix_fiber.has_run = true;
}

void take_arguments_and_stop(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  take_arguments(a, b, c, d, e, f, g, h, i, j);
  xtc_probe_entry_0();
  __builtin_trap();
}

FiberPlan posix_plan(decltype(take_arguments)* entry) {
  return {.stack_size = 32 * 1024,
          .entry = reinterpret_cast<void (*)()>(entry),
          .make = make_posix_fiber};
}

void inspect_start_alone(const Hop& hop, Defects& defects) {
  inspect_entry({hop.from, hop.to, hop.arrival, hop.at_entry, std::nullopt, hop.role}, defects);
}

void check_arguments(int count, const Defects& known) {
  posix_fiber = {.count = count};
  Rig rig({inspect_start_alone});
  rig.switch_to(rig.spawn(posix_plan(nullptr)));
  rig.switch_to(rig.thread());
  rig.end_in(posix_plan(take_arguments_and_stop));
  rig.inspect_fences();
  const Defects defects = rig.defects().beyond(known);
  if (!defects.empty()) fail(text("with %d arguments, %s", count, defects.explain().c_str()));
  for (int i = 0; i < count; ++i) {
    if (posix_fiber.received[i] == passed[i]) continue;
    fail(text("argument %d of %d did not reach the function (expected %#x, found %#x)", i + 1,
              count, passed[i], posix_fiber.received[i]));
  }
}

void check_arguments() {
  const Defects known = known_defects({inspect_start_alone});
  for (int count = 0; count <= static_cast<int>(passed.size()); ++count)
    check_arguments(count, known);
}

// In a child, since the C library may end the process. True if the child ended as it should.
bool link_is_followed(int count, bool has_link) {
  constexpr int followed = 42;
  const auto ended = run_forked(
      [&] {
        Rig rig({inspect_stack_pointer});
        posix_fiber = {.count = count, .link = has_link ? &ucontext_of(rig.thread()) : nullptr};
        rig.run_to_return(posix_plan(take_arguments));
        _exit(rig.defects().empty() && posix_fiber.has_run ? followed : 1);
      },
      false);
  REQUIRE(ended.has_value());
  return ended->signal.empty() && ended->exit_status == (has_link ? followed : 0);
}

void check_link() {
  known_defects({});
  for (const int count : {0, 10}) {
    if (link_is_followed(count, true)) continue;
    fail(text("a function with %d arguments that returns does not go on to its uc_link", count));
  }
  if (!link_is_followed(0, false)) {
    fail("a function that returns with no uc_link does not end its thread with status 0");
  }
}

void block_only(int signal) {
  sigset_t mask;
  sigemptyset(&mask);
  if (signal != 0) sigaddset(&mask, signal);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

// The mask passes through the probe untouched, so the checker sets it for the running context.
void check_mask() {
  constexpr std::array signals = {SIGUSR1, SIGUSR2, SIGALRM};
  Rig rig({});
  std::vector<Context*> contexts = {&rig.thread()};
  for (const int signal : {signals[1], signals[2]}) {
    block_only(signal);
    contexts.push_back(&rig.spawn());
  }
  std::string trouble;
  int running = 0;
  for (const int next : {1, 2, 1, 0, 2, 0}) {
    const bool at_entry = !contexts[next]->started;
    block_only(signals[running]);
    rig.switch_to(*contexts[next]);
    sigset_t found;
    sigprocmask(SIG_BLOCK, nullptr, &found);
    for (const int signal : signals) {
      if ((sigismember(&found, signal) == 1) == (signal == signals[next])) continue;
      if (trouble.empty() || !at_entry) {
        trouble = at_entry ? "a new context does not start with the signal mask that get saw"
                           : "the signal mask is not switched";
      }
    }
    running = next;
  }
  block_only(0);
  rig.defects().fail_if_any();
  if (!trouble.empty()) warn(trouble + ", though POSIX makes the mask part of a context");
}

#else

// Windows has no such shape, so these are never reached.
void check_arguments() {}
void check_link() {}
void check_mask() {}

#endif

}  // namespace

CHECK("abi/ucontext-result", "`get` and `switch` return 0", .why_not = unless_ucontext) {
  known_defects({inspect_result}).fail_if_any();
}

CHECK("abi/ucontext-get", "A context that `get` saved resumes as if `get` returned again",
      .why_not = unless_ucontext) {
  // A second return finds a register window as its function last left it.
  const bool has_windows = convention().registers.has(Role::outer_window);
  const std::vector inspections = {has_windows ? inspect_stack_pointer : inspect_registers,
                                   inspect_result};
  const Defects known = known_defects(inspections);
  Rig rig(inspections);
  rig.switch_to(rig.checkpoint());
  rig.switch_to(rig.thread());
  rig.defects().beyond(known).fail_if_any();
}

CHECK("abi/ucontext-arguments", "`make` passes on up to ten arguments",
      .why_not = unless_ucontext) {
  check_arguments();
}

CHECK("abi/ucontext-link", "A function that returns goes on to its uc_link",
      .why_not = unless_ucontext) {
  check_link();
}

CHECK("abi/ucontext-mask", "Each context has its own signal mask", .why_not = unless_ucontext) {
  check_mask();
}

}  // namespace xtc::guest::abi
