// All that a guest did in answer to one request, and what that amounts to. The guest holds a
// stranger's code, so nothing here trusts it to follow the protocol.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/host/system/process.hpp"
#include "harness/protocol/protocol.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::host {

inline constexpr std::size_t max_transcript_bytes = 4 << 20;

struct Transcript {
  std::vector<protocol::Reply> replies;
  std::string printed;           // standard error, and the standard output that was no reply
  std::optional<Ending> ending;  // of the check's process, or else of the guest
  std::optional<Clock::duration> hung_after;
  std::size_t bytes = 0;
  bool started = true;  // false if the runner never reached the guest

  // These consume what they use: whole lines of output, and all of the errors.
  void take_output(std::string& output);
  void take_errors(std::string& errors);

  bool flooded() const { return bytes > max_transcript_bytes; }

  template <class Message>
  const Message* last() const {
    for (auto reply = replies.rbegin(); reply != replies.rend(); ++reply) {
      if (const auto* message = std::get_if<Message>(&*reply)) return message;
    }
    return nullptr;
  }

  template <class Message>
  const Message* first() const {
    for (const protocol::Reply& reply : replies) {
      if (const auto* message = std::get_if<Message>(&reply)) return message;
    }
    return nullptr;
  }

  // "it printed: " and the end of that, or nothing.
  std::string last_words() const;
  // The texts that an announced death has yet to print.
  Words missing_last_words() const;
};

// A pass needs the guest's word and a clean end, or else a death that was announced.
protocol::Verdict judge_check(const Transcript& transcript);

// Why a request went without the answer that it should have had. Never a pass.
protocol::Verdict explain_failure(const Transcript& transcript);

report::Status to_status(protocol::Status status);

}  // namespace xtc::host
