#include "harness/host/client/transcript.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

using protocol::Status;
using protocol::Verdict;

bool is_finding(const Verdict* verdict) {
  return verdict && verdict->status != Status::pass && verdict->status != Status::warn;
}

std::string what_happened(const Transcript& transcript) {
  if (transcript.flooded()) {
    return fmt::format("flooded its output with more than {} MiB", max_transcript_bytes >> 20);
  }
  if (const auto* crash = transcript.last<protocol::Crash>()) {
    if (crash->signal == "SIGABRT") return "aborted with SIGABRT";
    return fmt::format("crashed with {} at address {:#x}", crash->signal, crash->address);
  }
  const char* unstarted = transcript.started ? "" : " before the guest had started";
  if (transcript.hung_after) {
    return fmt::format("hung: timed out after {:.0f} s{}",
                       std::chrono::duration<double>(*transcript.hung_after).count(), unstarted);
  }
  if (!transcript.ending) return "gave no usable answer";
  if (!transcript.started) return transcript.ending->describe() + unstarted;
  return transcript.ending->describe() +
         (transcript.last<Verdict>() ? " after it had finished" : " before it had finished");
}

Verdict failure(const std::string& summary, const Transcript& transcript) {
  std::string message = summary;
  if (const auto* stage = transcript.last<protocol::Stage>()) message += " (" + stage->text + ")";
  if (const std::string words = transcript.last_words(); !words.empty()) message += "\n" + words;
  return {transcript.started ? Status::fail : Status::error, message};
}

Verdict judge_death(const Transcript& transcript) {
  const Words missing = transcript.missing_last_words();
  if (missing.empty()) return {Status::pass};
  return failure(fmt::format("{}, without saying '{}'", what_happened(transcript), missing.front()),
                 transcript);
}

}  // namespace

void Transcript::take_output(std::string& output) {
  std::size_t start = 0;
  for (std::size_t end; (end = output.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string_view line(output.data() + start, end + 1 - start);
    const std::optional<protocol::Reply> reply = protocol::decode_reply(line);
    if (!reply) {
      printed += line;
      continue;
    }
    replies.push_back(*reply);
    if (const auto* ended = std::get_if<protocol::Ended>(&*reply)) {
      ending =
          Ending{static_cast<int>(std::min<std::uint64_t>(ended->exit_status, 255)), ended->signal};
    }
  }
  bytes += start;
  output.erase(0, start);
  if (output.size() > max_transcript_bytes) take_errors(output);  // a line without end
}

void Transcript::take_errors(std::string& errors) {
  bytes += errors.size();
  printed += errors;
  errors.clear();
}

std::string Transcript::last_words() const {
  constexpr std::ptrdiff_t most_lines = 12;
  const std::size_t most_bytes = flooded() ? 80 : 4000;
  const std::size_t dropped = printed.size() - std::min(printed.size(), most_bytes);
  Words lines = split(std::string_view(printed).substr(dropped), "\n");
  const bool cut = dropped > 0 || std::ssize(lines) > most_lines;
  lines.erase(lines.begin(), lines.end() - std::min(most_lines, std::ssize(lines)));
  if (lines.empty()) return "";
  return (cut ? "it printed: ..." : "it printed: ") + join(lines, "\n");
}

Words Transcript::missing_last_words() const {
  const auto* death = last<protocol::ExpectDeath>();
  Words missing = death ? death->texts : Words{};
  std::erase_if(missing, [&](const auto& text) { return printed.find(text) != std::string::npos; });
  return missing;
}

report::Status to_status(protocol::Status status) {
  switch (status) {
    case protocol::Status::pass: return report::Status::pass;
    case protocol::Status::fail: return report::Status::fail;
    case protocol::Status::warn: return report::Status::warn;
    case protocol::Status::skip: return report::Status::skip;
    case protocol::Status::error: break;
  }
  return report::Status::error;
}

Verdict explain_failure(const Transcript& transcript) {
  for (const protocol::Reply& reply : transcript.replies) {
    if (const auto* verdict = std::get_if<Verdict>(&reply); is_finding(verdict)) return *verdict;
  }
  return failure(what_happened(transcript), transcript);
}

Verdict judge_check(const Transcript& transcript) {
  if (transcript.ending && !transcript.flooded() && !transcript.hung_after) {
    const auto* verdict = transcript.last<Verdict>();
    if (!verdict && transcript.last<protocol::ExpectDeath>()) return judge_death(transcript);
    const bool any_finding = std::ranges::any_of(transcript.replies, [](const auto& reply) {
      return is_finding(std::get_if<Verdict>(&reply));
    });
    if (verdict && !any_finding && transcript.ending->clean() &&
        !transcript.last<protocol::Crash>()) {
      return *verdict;
    }
  }
  return explain_failure(transcript);
}

}  // namespace xtc::host
