#include "harness/guest/abi/rig.hpp"

#include "harness/guest/verdict.hpp"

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

void make_fiber(Context* fiber) {
  const Fenced& stack = *fiber->stack;
  subject::make(fiber->memory.data(), stack.begin(), stack.end() - stack.begin(), fiber->entry,
                fiber->argument);
}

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

std::string Hop::when() const { return is_make() ? "in make" : describe_switch(from, to); }

std::string Hop::mismatch(std::uint64_t expected, std::uint64_t found) const {
  return rules::mismatch(expected, found, when());
}

Word callers_sp(const Snapshot& at_entry) {
  return at_entry.sp + convention().stack.bias + convention().stack.return_address;
}

std::string describe_code(Word pc) {
  if (is_in_probe(pc)) return "the first instruction after the switch";
  const Word offset = pc - first_instruction(xtc_probe_departure.pc);
  return offset < 1024 ? "switch+" + hex(offset) : hex(pc);
}

Rig::Rig(std::vector<Inspection> inspections, StepObserver* observer)
    : inspections_(std::move(inspections)),
      observer_(observer),
      running_(&contexts_.emplace_back("the thread")) {
  [[maybe_unused]] static const bool catching = (catch_faults(), true);
  subject::adopt_thread(thread().memory.data());
  thread().started = true;
  thread().frames_end = address_of(thread_stack_.data() + thread_stack_.size());
  xtc_probe_capture();
  thread().teb = xtc_probe_driver.teb;
}

Rig::~Rig() {
  if (defects_.has(derailed) || running_ != &thread()) return;
  for (Context& context : contexts_) {
    if (context.stack) subject::destroy(context.memory.data());
  }
  subject::release_thread(thread().memory.data());
}

Context& Rig::spawn(const FiberPlan& plan) {
  if (contexts_.size() % 2 == 1) return make(plan, xtc_probe_entry_0, Site::entry_0);
  return make(plan, xtc_probe_entry_1, Site::entry_1);
}

void Rig::switch_to(Context& to) {
  if (defects_.has(derailed)) return;
  Context& from = *running_;
  const bool at_entry = !to.started;
  const std::uint64_t value = at_entry ? to.argument : scramble(to.guard[0]);
  if (!run_switch(to, value) || (at_entry && !start_running(to))) return;

  const Snapshot& arrival = xtc_probe_arrival;
  inspect({from, to, arrival, at_entry,
           subject::receive(from.memory.data(), arrival, at_entry, value, to.result)});
  if (at_entry) use_callee_area(to);
  to.started = true;
  to.teb = arrival.teb;
  running_ = &to;
}

void Rig::end_in(void (*entry)()) {
  Context& fiber = make({}, entry, Site::entry_0);
  if (!defects_.has(derailed) && run_switch(fiber, fiber.argument)) running_ = &fiber;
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

// Through the probe too, so that a fault in `make` is a finding like any other.
Context& Rig::make(const FiberPlan& plan, void (*entry)(), Site site) {
  const std::size_t index = contexts_.size() - 1;
  Context& fiber = contexts_.emplace_back(text("fiber %c", static_cast<char>('A' + index)));
  fiber.stack.emplace(plan.stack_size, plan.poison, plan.stack_skew);
  fiber.entry = address_of(entry);
  fiber.entry_site = site;
  // The top bit of each half is set, to show a value that was cut short or sign-extended.
  fiber.argument = scramble(~index) | 0x8000'0000'8000'0000;
  if (defects_.has(derailed)) return fiber;

  Context& maker = thread();
  lay_out_frame(maker);
  prepare_departure(maker, {address_of(make_fiber), {address_of(&fiber)}});
  if (const std::optional<Fault> fault = run_probe()) {
    derail("make crashed with " + describe_fault(*fault), "");
  } else {
    maker.departure = xtc_probe_departure;
    inspect({maker, maker, xtc_probe_arrival, false, std::nullopt});
  }
  return fiber;
}

// One switch, which is true if it arrived where it should.
bool Rig::run_switch(Context& to, std::uint64_t value) {
  Context& from = *running_;
  from.switch_number = number_next_switch(from.name);
  lay_out_frame(from);
  prepare_departure(
      from, subject::switch_call({from.memory.data(), to.memory.data(), value, from.result}));
  const bool is_stepped = observer_ != nullptr && observer_->wants_steps();
  const std::optional<Fault> fault = is_stepped ? step_probe(*observer_) : run_probe();
  from.departure = xtc_probe_departure;

  const Site reached = xtc_probe_arrival.site;
  if (fault) {
    derail("it crashed with " + describe_fault(*fault), describe_switch(from, to));
  } else if (reached != (to.started ? to.departure.site : to.entry_site)) {
    derail(describe_detour(reached, from, to), describe_switch(from, to));
  }
  return !defects_.has(derailed);
}

void Rig::inspect(const Hop& hop) {
  for (const Inspection inspection : inspections_) inspection(hop, defects_);
}

bool Rig::start_running(Context& fiber) {
  const Word sp = callers_sp(xtc_probe_arrival);
  if (!subject::owns_stacks && !fiber.stack->is_within_fences(sp)) {
    derail("a new context did not start on its stack",
           text("its stack pointer is %s, and the stack is %s to %s", hex(sp).c_str(),
                hex(fiber.stack->begin()).c_str(), hex(fiber.stack->end()).c_str()));
    return false;
  }
  if (convention().passing.on_stack) xtc_probe_arrival.arguments = at<std::array<Word, 3>>(sp);
  fiber.frames_end = sp - convention().stack.return_address;
  return true;
}

void Rig::derail(const std::string& summary, const std::string& detail) {
  defects_.add({derailed, summary, detail});
}

}  // namespace xtc::guest::abi
