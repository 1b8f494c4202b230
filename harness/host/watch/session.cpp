#include "harness/host/watch/session.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/host/watch/trace.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host::watch {
namespace {

// Stepping is slow, and a few calls of each routine show what it can show.
constexpr int traces_per_routine = 12;

constexpr std::string_view unwinders[] = {"_Unwind_RaiseException", "_Unwind_ForcedUnwind",
                                          "_Unwind_Backtrace"};

// Two libraries may each have one of the same name.
struct Routine {
  std::string name;
  std::size_t calls = 0;
  int traces = 0;
  // It has been seen to return straight from a switch, so none of the program's code runs in it.
  bool is_bare = false;
};

struct Breakpoint {
  enum class Kind { routine, unwinder, loader };
  Kind kind;
  Routine* routine = nullptr;
};
using Breakpoints = std::map<Word, Breakpoint>;

struct Process {
  Image image;
  Breakpoints breakpoints{};
};

struct Thread {
  Departure departure;
  std::optional<Trace> trace;
  Word first_sp = 0;
  Word stepping_off = 0;  // a breakpoint's address
  std::deque<int> held;   // signals, which wait while it steps
  bool steps_into_handler = false;

  bool steps() const { return trace || stepping_off != 0; }
  // As in the kernel, only real-time signals pile up.
  void hold(int signal) {
    if (signal >= signals::first_real_time || std::ranges::count(held, signal) == 0)
      held.push_back(signal);
  }
  void abandon_trace() {
    if (trace) trace->abandon();
    trace.reset();
  }
};

class Session {
 public:
  Session(const Program& program, Launch& launch, const RoutineNames& names, Settings settings,
          Outcome& outcome)
      : program_(program),
        launch_(launch),
        names_(names),
        settings_(settings),
        outcome_(outcome),
        remote_(launch.take_socket(), settings.deadline),
        first_stop_(remote_.run("?")),
        cpu_(remote_, *program.machine),
        calls_(cpu_, outcome.findings) {}

  void run() {
    Stop stop = first_stop_;
    if (is_emulated()) {
      if (const char* name = program_.machine->all_ones) cpu_.set(name, ~Word{0});
      load(stop.thread, program_.path);
    }
    do {
      cpu_.flush();
      launch_.expect_resumption();
      stop = remote_.run(resumption(stop.thread));
      answer(stop);
    } while (!processes_.empty());
  }

 private:
  bool is_emulated() const { return !program_.target->is_host(); }
  bool is_planting(const Routine& routine) const { return routine.calls < settings_.calls; }

  std::string proc_folder(const std::string& thread) const {
    return fmt::format("/proc/{}",
                       is_emulated() ? launch_.pid() : std::stoi(thread.substr(1), nullptr, 16));
  }

  void load(const std::string& thread, const std::string& path) {
    remote_.select(thread);
    processes_.insert_or_assign(process_of(thread), Process{Image(cpu_, path, program_.sysroot)});
    update_breakpoints(thread);
  }

  void forget(const std::string& process) {
    processes_.erase(process);
    std::erase_if(threads_, [&](const auto& entry) { return process_of(entry.first) == process; });
  }

  void answer(const Stop& stop) {
    const std::string process = process_of(stop.thread);
    switch (stop.kind) {
      case Stop::Kind::ended:
        if (is_emulated()) processes_.clear();
        return forget(process);
      case Stop::Kind::forked:
        // The child has copies of the breakpoints, and of every suspended context.
        processes_.insert_or_assign(process_of(stop.child), processes_.at(process));
        return;
      case Stop::Kind::executed: {
        forget(process);
        const std::string path = std::filesystem::read_symlink(proc_folder(stop.thread) + "/exe");
        if (process == process_of(first_stop_.thread) &&
            machine_of(ElfFile(path).header()) == program_.machine) {
          return load(stop.thread, path);
        }
        return remote_.order("D;" + process.substr(1));
      }
      case Stop::Kind::signal: return on_signal(stop);
    }
  }

  void on_signal(const Stop& stop) {
    Thread& thread = threads_[stop.thread];
    if (!signals::is_fault(stop.signal) || processes_.empty()) return thread.hold(stop.signal);
    remote_.select(stop.thread);
    Process& process = processes_.at(process_of(stop.thread));
    const bool stepped = std::exchange(thread.steps_into_handler, false) || thread.steps();
    if (const Word address = std::exchange(thread.stepping_off, 0);
        address != 0 && !is_emulated()) {
      remote_.order(breakpoint_request('Z', address));
    }

    const Word pc = cpu_.pc();
    if (Call* call = calls_.returning_to(pc)) {
      Routine& routine = *routine_of_.at(call);
      if (thread.trace && thread.trace->is_in_bare_switch()) routine.is_bare = true;
      thread.trace.reset();
      calls_.finish(*call, std::exchange(thread.departure, {}));
      if (!is_planting(routine)) update_breakpoints(stop.thread);
      return;
    }
    // A thread may report a breakpoint that has been removed since it got there.
    if (stop.signal != signals::trap || (!stepped && !ever_inserted_.contains(pc))) {
      thread.abandon_trace();
      return thread.held.push_front(stop.signal);
    }

    const auto found = process.breakpoints.find(pc);
    const bool at_breakpoint = found != process.breakpoints.end();
    const bool at_routine = at_breakpoint && found->second.kind == Breakpoint::Kind::routine;
    if (thread.trace && !thread.trace->step(process.image, at_routine)) {
      thread.abandon_trace();
    }
    if (at_breakpoint) on_breakpoint(stop.thread, pc, Breakpoint(found->second));
  }

  void on_breakpoint(const std::string& id, Word pc, const Breakpoint& breakpoint) {
    Thread& thread = threads_[id];
    Process& process = processes_.at(process_of(id));
    switch (breakpoint.kind) {
      case Breakpoint::Kind::loader:
        process.image.follow_loader(cpu_, proc_folder(id) + "/cwd");
        break;
      case Breakpoint::Kind::unwinder:
        thread.abandon_trace();
        calls_.clear_for_unwinding();
        thread.departure = {};
        break;
      case Breakpoint::Kind::routine:
        // A routine that is being traced may call another, and that is still the one switch.
        if (is_planting(*breakpoint.routine) && !thread.trace)
          depart(thread, *breakpoint.routine, process.image);
        break;
    }
    update_breakpoints(id);
    if (!process.breakpoints.contains(pc)) return;
    // QEMU steps through a breakpoint, and gdbserver's is an instruction in memory.
    thread.stepping_off = pc;
    if (!is_emulated()) remote_.order(breakpoint_request('z', pc));
  }

  void depart(Thread& thread, Routine& routine, const Image& image) {
    Call& call = calls_.plant(routine.name, image);
    ++routine.calls;
    routine_of_[&call] = &routine;
    if (thread.first_sp == 0) thread.first_sp = call.sp;
    const bool is_traced = routine.traces < traces_per_routine;
    // A fiber's saved state may be used again for a new one, which would then start with our
    // setting; a thread's own never is. That the other side has none also makes the two differ.
    const bool is_threads_own = call.sp - thread.first_sp + 4096 < 8192;
    if (is_traced && is_threads_own && (routine.is_bare || names_.are_well_known()))
      calls_.plant_fp_control(call);
    thread.departure = {&call, call.given_fp};
    if (!is_traced) return;
    ++routine.traces;
    thread.trace.emplace(cpu_, calls_, outcome_.findings, thread.departure);
  }

  const Breakpoints& places_in(const Loaded& loaded, bool is_program) {
    const auto [entry, is_new] = places_.try_emplace(loaded.module);
    Breakpoints& places = entry->second;
    if (!is_new) return places;
    add_once(outcome_.files, loaded.module->path());
    for (const auto& [address, name] : names_.find_in(*loaded.module, is_program)) {
      places[address] = {Breakpoint::Kind::routine, &routines_.emplace_back(Routine{name})};
      add_once(outcome_.present, name);
    }
    const char* hook = program_.machine->unwind_hook;
    for (const Module::Function& function : loaded.module->functions()) {
      if (function.name == loader_hook) places[function.entry] = {Breakpoint::Kind::loader};
      if (hook != nullptr ? function.name == hook
                          : std::ranges::count(unwinders, function.name) != 0) {
        places[function.entry] = {Breakpoint::Kind::unwinder};
      }
    }
    return places;
  }

  // For that thread's process. Any other catches up when it next stops.
  void update_breakpoints(const std::string& thread) {
    Process& process = processes_.at(process_of(thread));
    const bool any_suspended = calls_.any_suspended();
    Breakpoints wanted;
    for (const Loaded& loaded : process.image.modules()) {
      for (const auto& [address, place] :
           places_in(loaded, &loaded == &process.image.modules().front())) {
        if (place.kind == Breakpoint::Kind::routine && !is_planting(*place.routine)) continue;
        if (place.kind == Breakpoint::Kind::unwinder && !any_suspended) continue;
        wanted[address + loaded.bias] = place;
      }
    }
    for (const auto& [address, place] : process.breakpoints) {
      if (!wanted.contains(address)) remote_.order(breakpoint_request('z', address));
    }
    for (const auto& [address, place] : wanted) {
      if (!process.breakpoints.contains(address)) remote_.order(breakpoint_request('Z', address));
      ever_inserted_.insert(address);
    }
    process.breakpoints = std::move(wanted);
  }

  std::string breakpoint_request(char letter, Word address) const {
    return fmt::format("{}0,{:x},{}", letter, address, program_.machine->link == nullptr ? 1 : 4);
  }

  std::string resumption(const std::string& stopped) {
    std::string request = "vCont";
    for (auto& [id, thread] : threads_) {
      // No other thread may run past the place of a breakpoint that has been lifted.
      if (thread.stepping_off != 0 && !is_emulated()) return "vCont;s:" + id;
    }
    for (auto& [id, thread] : threads_) {
      if (thread.steps()) {
        request += ";s:" + id;
      } else if (id == stopped && !thread.held.empty()) {
        // A stop delivers one signal, so with more to deliver there must be another stop.
        thread.steps_into_handler = thread.held.size() > 1;
        request += fmt::format(";{}{:02x}:{}", thread.steps_into_handler ? 'S' : 'C',
                               thread.held.front(), id);
        thread.held.pop_front();
      }
    }
    return request + ";c";
  }

  const Program& program_;
  Launch& launch_;
  const RoutineNames& names_;
  Settings settings_;
  Outcome& outcome_;
  Remote remote_;
  Stop first_stop_;
  Cpu cpu_;
  Calls calls_;
  std::map<std::string, Process> processes_;
  std::map<std::string, Thread> threads_;
  std::deque<Routine> routines_;
  std::map<const Call*, Routine*> routine_of_;
  std::map<std::shared_ptr<const Module>, Breakpoints> places_;
  std::set<Word> ever_inserted_;
};

}  // namespace

Outcome run_session(const Program& program, const RoutineNames& names, Settings settings) {
  Outcome outcome{Findings(program.machine->convention())};
  Launch launch(program, settings.output_to_stderr);
  try {
    Session(program, launch, names, settings, outcome).run();
  } catch (const TimedOut&) {
    return outcome;
  } catch (const Disconnected&) {
    // QEMU hangs up without a word when the program is killed, or executes another.
    if (program.target->is_host() || outcome.files.empty()) {
      throw InconclusiveError("the debugging stub has gone. " + launch.complaints());
    }
  }
  outcome.ending = launch.wait(settings.deadline);
  return outcome;
}

}  // namespace xtc::host::watch
