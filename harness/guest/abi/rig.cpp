#include "harness/guest/abi/rig.hpp"

#include <thread>

#include "harness/guest/verdict.hpp"
#include "harness/protocol/debugging.hpp"

namespace xtc::guest::abi {

extern "C" {
Snapshot xtc_probe_driver;
Snapshot xtc_probe_departure;
Snapshot xtc_probe_arrival;
}

namespace {

std::string describe_switch(const Context& from, const Context& to) {
  return text("switch %d, %s to %s%s", from.switch_number, from.name.c_str(),
              to.started ? "" : "the new ", to.name.c_str());
}

bool is_entry(Site site) { return site == Site::entry_0 || site == Site::entry_1; }

std::string describe_fault(const Fault& fault) {
  return text("%s at address %s", fault.name, hex(fault.address).c_str());
}

const char* describe_detour(Site reached, const Context& from, const Context& to) {
  if (is_entry(reached)) {
    return to.started ? "a suspended context started again from its entry"
                      : "a new context started at another context's entry";
  }
  if (xtc_probe_arrival.sp == from.sp_on_return) return "the switch returned without switching";
  return to.started ? "a context resumed at a return address that is not its own"
                    : "the switch returned instead of starting the new context";
}

}  // namespace

std::string Hop::when() const {
  return is_switch() ? describe_switch(from, to) : text("in %s", role);
}

std::string Hop::mismatch(std::uint64_t expected, std::uint64_t found) const {
  return rules::mismatch(expected, found, when());
}

Word callers_sp(Word sp_at_entry) {
  return sp_at_entry + convention().stack.bias + convention().stack.return_address;
}

bool are_near(Word sp, Word other) { return sp - other + 4096 < 2 * 4096; }

std::string describe_code(Word pc) {
  if (is_in_probe(pc)) return "the first instruction after the switch";
  const Word offset = pc - first_instruction(xtc_probe_departure.pc);
  return offset < 1024 ? "switch+" + hex(offset) : hex(pc);
}

Rig::Rig(std::vector<Inspection> inspections, StepObserver* observer)
    : inspections_(std::move(inspections)), observer_(observer) {
  [[maybe_unused]] static const bool catching = (catch_faults(), true);
  adopt_this_thread("the thread", thread_stack_);
}

Rig::~Rig() {
  if (defects_.has(derailed) || running_ != &thread() || leaks_) return;
  for (Context& context : contexts_) {
    if (context.stack) subject::destroy(context.memory.data());
  }
  subject::release_thread(thread().memory.data());
}

// Through the probe too, so that a fault in `make` is a finding like any other.
Context& Rig::spawn(const FiberPlan& plan) {
  const int index = fibers_++;
  Context& fiber = contexts_.emplace_back(text("fiber %c", static_cast<char>('A' + index)));
  const Fenced& stack = fiber.stack.emplace(plan.stack_size, plan.poison, plan.stack_skew);
  const bool is_first_site = index % 2 == 0 || plan.entry != nullptr;
  fiber.entry_site = is_first_site ? Site::entry_0 : Site::entry_1;
  fiber.entry = address_of(is_first_site ? xtc_probe_entry_0 : xtc_probe_entry_1);
  if (plan.entry != nullptr) fiber.entry = address_of(plan.entry);
  // The top bit of each half is set, to show a value that was cut short or sign-extended.
  fiber.argument = scramble(~index) | 0x8000'0000'8000'0000;

  void* memory = fiber.memory.data();
  if (const Word get = subject::traits().get) call("get", {get, {address_of(memory)}, 1});
  const subject::Call make =
      subject::make_call({memory, stack.begin(), plan.stack_size, fiber.entry, fiber.argument});
  call("make",
       plan.make != nullptr ? subject::Call{address_of(plan.make), {address_of(&fiber)}, 1} : make);
  subject::finish_make(memory, xtc_probe_arrival.results[0]);
  return fiber;
}

Context& Rig::checkpoint() {
  Context& saved = contexts_.emplace_back("the context that get saved");
  saved.started = true;
  saved.frames_end = thread().frames_end - thread_stack_.size() / 2;
  saved.switch_number = number_next_switch(saved.name);
  call_from(saved, "get", {subject::traits().get, {saved.memory.begin()}, 1});
  return saved;
}

void Rig::call(const char* role, const subject::Call& call) { call_from(thread(), role, call); }

void Rig::on_another_thread(const std::function<void()>& body) {
  if (defects_.has(derailed)) return;
  const Thread first = thread_;
  std::thread([&] {
    catch_faults_on_this_thread();
    std::array<char, 64 * 1024> stack;
    adopt_this_thread("a second thread", stack);
    body();
    // What is left of this thread may not be fit to end.
    if (defects_.has(derailed)) defects_.fail_if_any();
    subject::release_thread(thread().memory.data());
  }).join();
  thread_ = first;
  running_ = &thread();
}

void Rig::switch_to(Context& to, Word ontop) {
  if (defects_.has(derailed)) return;
  const std::uint64_t value = to.started ? scramble(to.guard[0]) : to.argument;
  if (run_switch(to, to, value, ontop) && (to.started || start_running(to))) arrive(to, value);
}

void Rig::end_in(const FiberPlan& plan) {
  Context& fiber = spawn(plan);
  if (!defects_.has(derailed) && run_switch(fiber, fiber, fiber.argument)) running_ = &fiber;
}

void Rig::run_to_return(const FiberPlan& plan) {
  Context& fiber = spawn(plan);
  if (defects_.has(derailed) || !run_switch(fiber, thread(), fiber.argument)) return;
  inspect({fiber, thread(), xtc_probe_arrival, false, std::nullopt});
}

void Rig::tour(const FiberPlan& plan) {
  Context& a = spawn(plan);
  Context& b = spawn(plan);
  for (Context* next : {&a, &b, &a, &thread(), &b, &thread()}) switch_to(*next);
}

Word Rig::room_below(Word sp) const {
  const Word in_thread = sp - address_of(thread_stack_.data());
  if (in_thread <= thread_stack_.size()) return in_thread;
  for (const Context& context : contexts_) {
    if (context.stack && sp >= context.stack->begin() && sp <= context.stack->end()) {
      return sp - context.stack->begin();
    }
  }
  return 0;
}

void Rig::inspect_fences() {
  for (const Context& context : contexts_) {
    if (const auto where = context.memory.breach()) {
      defects_.add({"context fence", "memory outside a context was written",
                    text("%s of the %zu bytes of %s's", where->c_str(), subject::context_size(),
                         context.name.c_str())});
    }
    if (const auto where = context.stack ? context.stack->breach() : std::nullopt) {
      defects_.add({"stack fence", "memory outside a stack was written",
                    text("%s of %s's", where->c_str(), context.name.c_str())});
    }
  }
}

void Rig::adopt_this_thread(const char* name, std::span<char> stack) {
  running_ = &contexts_.emplace_back(name);
  subject::adopt_thread(running_->memory.data());
  running_->started = true;
  running_->frames_end = address_of(stack.data() + stack.size());
  xtc_probe_capture();
  running_->teb = xtc_probe_driver.teb;
  thread_ = {running_, xtc_probe_driver};
}

void Rig::call_from(Context& caller, const char* role, const subject::Call& call) {
  if (defects_.has(derailed)) return;
  lay_out_frame(caller);
  if (const std::optional<Fault> fault = run(caller, call, false)) {
    derail(text("%s crashed with %s", role, describe_fault(*fault).c_str()), "");
  } else if (xtc_probe_arrival.site != caller.departure.site) {
    derail(text("%s did not return to its caller", role), "");
  } else {
    inspect({caller, caller, xtc_probe_arrival, false, std::nullopt, role});
  }
}

std::optional<Fault> Rig::run(Context& from, const subject::Call& call, bool is_switch) {
  prepare_departure(from, call, thread_.registers);
  const bool is_stepped =
      observer_ != nullptr && observer_->wants_steps() && (is_switch || observer_->wants_calls());
  if (is_stepped && protocol::is_debugged()) skip("a switch cannot be stepped under a debugger");
  const std::optional<Fault> fault = is_stepped ? step_probe(*observer_) : run_probe();
  from.departure = xtc_probe_departure;
  return fault;
}

// One switch, which is true if control came out in `destination`.
bool Rig::run_switch(Context& to, const Context& destination, std::uint64_t value, Word ontop) {
  Context& from = *running_;
  from.switch_number = number_next_switch(from.name);
  lay_out_frame(from);
  const std::optional<Fault> fault = run(
      from, subject::switch_call({from.memory.data(), to.memory.data(), value, from.result, ontop}),
      true);

  const Site reached = xtc_probe_arrival.site;
  if (fault) {
    derail("it crashed with " + describe_fault(*fault), describe_switch(from, to));
  } else if (reached != (destination.started ? destination.departure.site : to.entry_site)) {
    derail(describe_detour(reached, from, destination), describe_switch(from, to));
  }
  return !defects_.has(derailed);
}

void Rig::arrive(Context& to, std::uint64_t value) {
  Context& from = *running_;
  const Snapshot& arrival = xtc_probe_arrival;
  const bool at_entry = !to.started;
  to.teb = arrival.teb;
  inspect({from, to, arrival, at_entry,
           subject::receive(from.memory.data(), arrival, at_entry, value, to.result)});
  if (at_entry) use_callee_area(to);
  to.started = true;
  running_ = &to;
}

void Rig::inspect(const Hop& hop) {
  for (const Inspection inspection : inspections_) inspection(hop, defects_);
}

void Rig::derail(const std::string& summary, const std::string& detail) {
  defects_.add({derailed, summary, detail});
}

}  // namespace xtc::guest::abi
