#include "harness/guest/by_hand.hpp"

#include <cstdio>
#include <cstdlib>

#include "harness/guest/identity.hpp"
#include "harness/guest/serve.hpp"
#include "harness/guest/session.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest {
namespace {

constexpr const char* usage = R"(usage: GUEST list
       GUEST check NAME [POLLER] [--emulated]
       GUEST workload NAME[@SUBSTRATE] OPERATIONS [POLLER] [--emulated]
With no arguments, a guest serves xtcbench on standard input and output.
)";

std::string flag(bool set, const std::string& name) { return set ? " " + name : ""; }

std::string lines(const std::string& label, const protocol::Names& items) {
  std::string all;
  for (const std::string& item : items) all.append(label).append(item).append("\n");
  return all;
}

std::string show(const protocol::Started&) { return ""; }
std::string show(const protocol::Identity& m) {
  return "substrate " + m.substrate + "\n" + lines("unpromised ", m.unpromised);
}
std::string show(const protocol::PollerInfo& m) {
  return m.unavailable.empty() ? "poller " + m.name + "\n"
                               : "unavailable " + m.name + " " + m.unavailable + "\n";
}
std::string show(const protocol::CheckInfo& m) {
  return "check " + m.name + flag(m.per_poller, "per-poller") +
         flag(!m.depends_on.empty(), "depends-on=" + m.depends_on) + "\n";
}
std::string show(const protocol::WorkloadInfo& m) {
  return "workload " + m.name + (m.substrate.empty() ? "" : "@" + m.substrate) +
         flag(m.per_poller, "per-poller") + flag(m.on_request, "on-request") + "\n";
}
std::string show(const protocol::Stage& m) { return "stage: " + m.text + "\n"; }
std::string show(const protocol::ExpectDeath& m) { return lines("must die saying: ", m.texts); }
std::string show(const protocol::Verdict& m) {
  return std::string(name_of(m.status)) + flag(!m.message.empty(), m.message) + "\n" +
         lines("lost ", m.lost);
}
std::string show(const protocol::Measurement& m) {
  const auto each = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(m.operations);
  };
  const auto count = static_cast<unsigned long long>(m.operations);
  if (m.value != 0) return text("%.1f each, of %llu\n", each(m.value), count);
  return text("%.2f ns (CPU %.2f) each, of %llu\n", each(m.wall_ns), each(m.cpu_ns), count);
}
std::string show(const protocol::Crash& m) { return "crash " + m.signal + "\n"; }
std::string show(const protocol::CrashSite&) { return ""; }
std::string show(const protocol::Ended&) { return ""; }

std::string for_people(const protocol::Reply& reply) {
  return std::visit([](const auto& message) { return show(message); }, reply);
}

}  // namespace

int run_by_hand(const std::vector<std::string>& arguments) {
  session().format = for_people;
  std::vector<std::string> words = arguments;
  const bool emulated = std::erase(words, "--emulated") > 0;
  const std::size_t count = words.size();
  words.resize(4);

  if (words[0] == "list" && count == 1) {
    serve(protocol::Describe{});
  } else if (words[0] == "check" && (count == 2 || count == 3)) {
    serve(protocol::RunCheck{words[1], words[2], identity().unpromised, emulated});
  } else if (words[0] == "workload" && (count == 3 || count == 4)) {
    const std::size_t at = words[1].find('@');
    serve(protocol::RunWorkload{words[1].substr(0, at),
                                at == std::string::npos ? "" : words[1].substr(at + 1), words[3],
                                std::strtoull(words[2].c_str(), nullptr, 10), emulated});
  } else {
    std::fputs(usage, stderr);
    return 2;
  }
  return 0;
}

}  // namespace xtc::guest
