#include "harness/guest/abi/rig.hpp"

#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {

extern "C" {
Snapshot xtc_probe_driver;
Snapshot xtc_probe_departure;
Snapshot xtc_probe_arrival;
}

namespace {

constexpr Word no_handlers = ~Word{0};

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

// An entry function may write all over it, so nothing of the switch's can live there.
void use_callee_area(const Context& fiber) {
  const Word begin = fiber.frames_end + convention().stack.return_address;
  const Word end = begin + convention().stack.callee_area;
  if (subject::owns_stacks || end <= fiber.stack->end()) fill(begin, end, stack_poison);
}

}  // namespace

Context::Context(std::string context_name)
    : name(std::move(context_name)), memory(subject::context_size(), 0) {}

std::string Hop::when() const { return describe_switch(from, to); }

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
  xtc_probe_capture();
  thread().started = true;
  thread().frames_end = address_of(thread_stack_.data() + thread_stack_.size());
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
  const std::size_t index = contexts_.size() - 1;
  Context& fiber = contexts_.emplace_back(text("fiber %c", static_cast<char>('A' + index)));
  fiber.stack.emplace(plan.stack_size, plan.poison, plan.stack_skew);
  const bool second_entry = index % 2 == 1 && plan.body == nullptr;
  fiber.entry_site = second_entry ? Site::entry_1 : Site::entry_0;
  fiber.entry = address_of(plan.body != nullptr ? plan.body
                           : second_entry       ? xtc_probe_entry_1
                                                : xtc_probe_entry_0);
  // The top bit of each half is set, to show a value that was cut short or sign-extended.
  fiber.argument = scramble(~index) | 0x8000'0000'8000'0000;
  if (defects_.has(derailed)) return fiber;

  // Through the probe too, so that a crash in `make` is a finding like any other.
  lay_out_frame(thread());
  prepare_departure(thread(), address_of(make_fiber), {address_of(&fiber)});
  if (const std::optional<Fault> fault = run_probe()) {
    derail("make crashed with " + describe_fault(*fault), "");
  }
  return fiber;
}

void Rig::switch_to(Context& to) {
  if (defects_.has(derailed)) return;
  Context& from = *running_;
  from.switch_number = number_next_switch(from.name);
  lay_out_frame(from);
  const std::uint64_t value = to.started ? scramble(from.guard[0]) : to.argument;
  const subject::Call call =
      subject::switch_call({from.memory.data(), to.memory.data(), value, from.result});
  prepare_departure(from, call.function, call.arguments);
  from.sp_on_return = xtc_probe_departure.sp + call.popped;

  const bool is_stepped = observer_ != nullptr && observer_->wants_steps();
  const std::optional<Fault> fault = is_stepped ? step_probe(*observer_) : run_probe();
  from.departure = xtc_probe_departure;
  if (!has_arrived(to, fault) || (!to.started && !start_running(to))) return;

  const Snapshot& arrival = xtc_probe_arrival;
  const Hop hop{from, to, arrival, !to.started,
                subject::receive(from.memory.data(), arrival, !to.started, value, to.result)};
  for (const Inspection inspect : inspections_) inspect(hop, defects_);
  if (!to.started) use_callee_area(to);
  to.started = true;
  to.teb = arrival.teb;
  running_ = &to;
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

// From the stack pointer upward: the callee's area, the probe's, a result, the guard. The depth
// varies by the smallest step that the ABI allows.
void Rig::lay_out_frame(Context& from) {
  const StackRules& stack = convention().stack;
  const Word depth = stack.alignment * (scramble(from.switch_number) % 8);
  from.guard_address = (from.frames_end & -Word{16}) - depth - sizeof(FrameGuard);
  from.result = from.guard_address - 16;
  fill(from.result - stack.probe_area - stack.callee_area, from.guard_address, 0);
  for (std::size_t i = 0; i < from.guard.size(); ++i) {
    from.guard[i] = scramble(scramble(from.switch_number) + i);
  }
  at<FrameGuard>(from.guard_address) = from.guard;
}

void Rig::prepare_departure(Context& from, Word function, const std::array<Word, 3>& arguments) {
  const StackRules& stack = convention().stack;
  const Word sp = from.result - stack.probe_area - stack.callee_area;
  if (convention().passing.on_stack) at<std::array<Word, 3>>(sp) = arguments;

  Snapshot& departure = xtc_probe_departure;
  departure.site = from.switch_number % 3 != 1 ? Site::return_0 : Site::return_1;
  departure.pc = function;
  departure.sp = sp - stack.bias;
  departure.arguments = arguments;
  departure.fp_control = from.fp_control;
  departure.teb = from.teb;
  // Only Wine has this list, so a switch is never blamed for it.
  departure.teb.exception_list = no_handlers;
  departure.registers = xtc_probe_driver.registers;  // for the reserved ones
  plant_patterns(departure, from.switch_number);
}

bool Rig::has_arrived(const Context& to, const std::optional<Fault>& fault) {
  const Site reached = xtc_probe_arrival.site;
  if (fault) {
    derail("it crashed with " + describe_fault(*fault), describe_switch(*running_, to));
  } else if (reached != (to.started ? to.departure.site : to.entry_site)) {
    derail(describe_detour(reached, *running_, to), describe_switch(*running_, to));
  }
  return !defects_.has(derailed);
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
