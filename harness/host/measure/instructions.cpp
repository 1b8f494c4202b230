#include "harness/host/measure/instructions.hpp"

#include <fmt/format.h>

#include <cctype>

#include "harness/host/system/console.hpp"
#include "harness/host/system/parallel.hpp"

namespace xtc::host {
namespace {

// Counted at this and twice this, so that set-up cancels. Both have four digits, as reading the
// request is counted too.
constexpr std::uint64_t operations = 2000;

struct Count {
  std::uint64_t operations;
  std::uint64_t instructions;
};

Words tracing_options(const Target& target) {
  // QEMU 8.1 renamed the option.
  const std::string newer = "-one-insn-per-tb";
  const bool has_newer =
      run_tool({{target.emulator, "-h"}}).output.find(newer) != std::string::npos;
  // The seed fixes what the guest gets for random bytes.
  return {has_newer ? newer : "-singlestep", "-seed", "1", "-d", "exec,nochain,strace"};
}

Count count_once(const Job& job, const Measured& row, std::uint64_t asked) {
  const SubjectPlan& subject = *row.planned.subject;
  Child child(qemu_invocation(*subject.target, tracing_options(*subject.target), subject.program));
  protocol::RunWorkload request = row.request(asked);
  request.emulated = true;
  child.send(protocol::encode(request));
  child.close_input_when_sent();

  const Clock::duration limit = job.time_limit(/*slow=*/true);
  const Deadline deadline = Clock::now() + limit;
  TraceCounter counter;
  Transcript transcript;
  while (!transcript.ending && !transcript.hung_after && !transcript.flooded()) {
    if (child.wait(deadline) == Child::Event::ended) transcript.ending = child.ending();
    if (Clock::now() >= deadline) transcript.hung_after = limit;
    std::string printed = counter.take(child.errors());
    transcript.take_errors(printed);
    transcript.take_output(child.output());
  }
  const protocol::Measurement measured = measurement_in(transcript);
  if (!transcript.ending) throw GuestFailure(transcript);  // the log is incomplete
  return {measured.operations, counter.instructions()};
}

void count_row(const Job& job, Measured& row) {
  const Count few = count_once(job, row, operations);
  const Count many = count_once(job, row, 2 * std::max(operations, few.operations));
  if (many.operations <= few.operations || many.instructions <= few.instructions) {
    row.failure = {row.result.key, report::Status::error, "QEMU's trace shows no instructions", ""};
    return;
  }
  row.result.instructions = static_cast<double>(many.instructions - few.instructions) /
                            static_cast<double>(many.operations - few.operations);
}

}  // namespace

std::string TraceCounter::take(std::string& log) {
  std::string others;
  std::size_t start = 0;
  for (std::size_t end; (end = log.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string_view line(log.data() + start, end + 1 - start);
    if (line.starts_with("Trace ")) {
      ++executed_;
    } else if (std::isdigit(static_cast<unsigned char>(line.front())) == 0) {
      others += line;  // a system call's line starts with the process id
    } else if (line.find(" clock_gettime") != std::string_view::npos) {
      at_last_clock_ = executed_;
    }
  }
  log.erase(0, start);
  if (log.size() > max_transcript_bytes) others += std::exchange(log, {});
  return others;
}

std::string why_not_countable(const PlannedWorkload& workload) {
  if (workload.subject->target->windows) return "instructions are counted on Linux targets only";
  if (!workload.info.deterministic || workload.info.native_only) {
    return "its instructions vary from run to run, so they are not counted";
  }
  return "";
}

void count_instructions(const Job& job, std::vector<Measured>& rows) {
  parallel_for(rows.size(), processor_count(), [&](std::size_t index) {
    Measured& row = rows[index];
    if (!why_not_countable(row.planned).empty()) return;
    show_progress(fmt::format("counting {}/{}: {}", index + 1, rows.size(),
                              report::describe(row.result.key)));
    row.attempt(job, [&] { count_row(job, row); });
  });
}

}  // namespace xtc::host
