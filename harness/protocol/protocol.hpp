// The messages between xtcbench and a guest: one line each, on the guest's standard input and
// output, so that any command that carries those can be a runner.
//
//   request       replies
//   Describe      Identity, any PollerInfo, CheckInfo and WorkloadInfo, then Verdict
//   RunCheck      any Stage and ExpectDeath, then Verdict; then Ended if it forked, and the guest
//                 waits for more; else the guest exits
//   RunWorkload   Measurement, and the guest waits for more; or Verdict (not pass), and it exits
//
// A guest first sends Started, unasked. A Crash may take the place of any reply, and ends its
// process. A check that ends with neither a Verdict nor an announced death has not finished,
// whatever its exit status. A guest exits at the end of its input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace xtc::protocol {

using Names = std::vector<std::string>;

struct Describe {
  bool operator==(const Describe&) const = default;
};

struct RunCheck {
  std::string name{};
  std::string poller{};  // empty: the loop's own choice
  Names waivers{};       // names of checks
  bool emulated = false;
  bool fork = false;  // use a child where there is fork(): far cheaper than starting an emulator
  Names ignored_registers{};  // whose loss is not to fail it
  bool operator==(const RunCheck&) const = default;
};

// Not in any catalog: a loop that no change to a runtime can alter, by which the host tells a slow
// machine from slow code. It may run between another workload's runs.
inline constexpr const char* reference_workload = "reference";

struct RunWorkload {
  std::string name{};
  std::string substrate{};  // as in its WorkloadInfo
  std::string poller{};
  std::uint64_t operations = 0;
  bool emulated = false;
  bool operator==(const RunWorkload&) const = default;
};

using Request = std::variant<Describe, RunCheck, RunWorkload>;

// Until this comes, whatever goes wrong is the runner's doing, or that of code before main().
struct Started {
  bool operator==(const Started&) const = default;
};

struct Identity {
  std::string substrate{};
  Names unpromised{};  // checks outside the substrate's guarantees, to be treated as waived
  bool operator==(const Identity&) const = default;
};

// Sent best first.
struct PollerInfo {
  std::string name{};
  std::string unavailable{};  // why it cannot run here; empty if it can
  bool operator==(const PollerInfo&) const = default;
};

struct CheckInfo {
  std::string name{};
  std::string promise{};
  std::string depends_on{};  // a check whose waiver also covers this one
  bool per_poller = false;
  bool native_only = false;  // not under an emulator
  bool slow = false;         // needs the long time limit
  bool applies = true;       // to this target and shape; if not, it is run only by its exact name
  bool operator==(const CheckInfo&) const = default;
};

struct WorkloadInfo {
  std::string name{};
  std::string substrate{};  // `stackless` or a peer; empty for the guest's own
  std::string unit{};       // "ns", or the unit of Measurement::value
  std::string per{};
  bool per_poller = false;
  bool deterministic = false;  // the same instructions on every run
  bool native_only = false;
  bool on_request = false;  // not in the default selection
  bool whole_run = false;   // a sample is its one run in a new process, whatever size is asked for
  bool operator==(const WorkloadInfo&) const = default;
};

// What the check is doing now. The last one gives a crash or a hang its context.
struct Stage {
  std::string text{};
  bool operator==(const Stage&) const = default;
};

// The check passes if the guest now ends, with a Crash or without, sends no Verdict, and has
// written each of these texts to standard error.
struct ExpectDeath {
  Names texts{};
  bool operator==(const ExpectDeath&) const = default;
};

// The host makes `waived` out of `fail`, since a waived check may also crash or hang.
enum class Status { pass, fail, warn, skip, error };

// The message of an error after which no check of that switch means anything.
inline constexpr const char* copies_stacks =
    "this switch copies stacks: its contexts take turns on one stack. The checks and libxtc keep "
    "pointers into suspended stacks, so it cannot be judged";

struct Verdict {
  Status status = Status::error;
  std::string message{};
  Names lost{};  // registers
  bool operator==(const Verdict&) const = default;
};

// `operations` is what was done, which may be more than was asked for (whole rounds). The figure
// is wall_ns / operations if the unit is "ns"; else it is value / operations, whatever was asked.
struct Measurement {
  std::uint64_t operations = 0;
  std::uint64_t wall_ns = 0;
  std::uint64_t cpu_ns = 0;
  std::uint64_t value = 0;
  bool operator==(const Measurement&) const = default;
};

struct Crash {
  std::string signal{};  // "SIGSEGV", or the name of a Windows exception
  std::uint64_t address = 0;
  bool operator==(const Crash&) const = default;
};

// Where a crash happened. It comes before a Crash, and also when a check catches the crash itself.
struct CrashSite {
  std::string signal{};
  std::uint64_t pc = 0;
  bool operator==(const CrashSite&) const = default;
};

// The forked child is gone.
struct Ended {
  std::uint64_t exit_status = 0;
  std::string signal{};  // the name of the one that killed it, if one did
  bool operator==(const Ended&) const = default;
};

using Reply = std::variant<Started, Identity, PollerInfo, CheckInfo, WorkloadInfo, Stage,
                           ExpectDeath, Verdict, Measurement, Crash, CrashSite, Ended>;

// One line, with its newline.
std::string encode(const Request& request);
std::string encode(const Reply& reply);

// Empty unless the line holds a well-formed message. Text before the marker is ignored, as a
// user's switch may print without a newline, and so is the line's ending.
std::optional<Request> decode_request(std::string_view line);
std::optional<Reply> decode_reply(std::string_view line);

// encode(Crash) or encode(CrashSite) for a signal handler: it does not allocate.
struct CrashLine {
  enum class Kind { crash, site };
  CrashLine(std::string_view signal, std::uint64_t address, Kind kind = Kind::crash);
  char text[96];
  std::size_t size = 0;
};

std::string_view name_of(Status status);

}  // namespace xtc::protocol
