#include "harness/host/verify/crash.hpp"

#include <fmt/format.h>

#include <regex>
#include <utility>

#include "harness/host/toolchain/symbols.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

// The guest has the user's routines under the names of their roles.
std::string users_name_for(const std::string& symbol, const SubjectPlan& subject) {
  for (const std::string& role : subject.user ? subject.user->shape->roles() : Words{}) {
    if (symbol == guest_symbol(role)) return subject.user->symbol_for(role);
  }
  return symbol;
}

// GNU's objdump labels an instruction as <name+0x8>, and LLVM's gives the address of <name>.
std::string read_place(const std::string& listing, std::uint64_t pc, const SubjectPlan& subject) {
  static const std::regex label(R"(([0-9a-f]{1,16}) <\.?(.*?)(?:\+0x([0-9a-f]{1,16}))?>:)");
  static const std::regex source(R"((?:; )?(.+:\d+)(?: \(discriminator \d+\))?)");
  constexpr std::size_t longest_line = 1000;  // std::regex recurses on each character
  std::string place;
  for (const std::string& line : split(listing, "\n")) {
    std::smatch parts;
    if (line.size() > longest_line) continue;
    if (std::regex_match(line, parts, label)) {
      if (!place.empty()) break;
      const std::uint64_t offset = pc - std::stoull(parts[1], nullptr, 16) +
                                   (parts[3].matched ? std::stoull(parts[3], nullptr, 16) : 0);
      place = fmt::format("{}+{:#x}", shortened(users_name_for(parts[2], subject), 200), offset);
    } else if (!place.empty() && line.find('\t') != std::string::npos) {
      break;  // the instruction
    } else if (!place.empty() && std::regex_match(line, parts, source)) {
      const std::filesystem::path file = parts.str(1);
      return place + " at " + file.filename().string();
    }
  }
  return place.empty() ? "no function: a jump or a return led out of the program's code" : place;
}

std::string glue_advice(const UserSwitch& user) {
  const std::string& shape = user.shape->name;
  const std::string order =
      shape == "fcontext" ? "the context to resume, then a value" : "from, then to";
  Words causes = {fmt::format("arguments swapped ({} takes {})", user.symbol_for("switch"), order)};
  if (shape != "ucontext") {
    causes.push_back(fmt::format("the wrong end of the stack ({} gets its {})",
                                 user.symbol_for("make"),
                                 shape == "fcontext" ? "top" : "lowest address"));
  }
  causes.push_back(fmt::format("the wrong shape (this is {})", shape));
  if (shape == "xtc") causes.push_back(user.symbol_for("size") + " too small");
  if (shape == "ucontext") causes.emplace_back("a context that is not the system's ucontext_t");
  return "likely mistakes: " + join(causes, "; ");
}

}  // namespace

std::string CrashExplainer::place_of(const protocol::CrashSite& site) const {
  if (site.signal == "SIGABRT") return "abort()";
  const std::string objdump = subject_.target->binutil("objdump");
  if (!find_program(objdump)) return fmt::format("the code at {:#x}", site.pc);
  const Finished listed =
      run_tool({{objdump, "--disassemble", "--line-numbers", "--demangle",
                 fmt::format("--start-address={:#x}", site.pc),
                 fmt::format("--stop-address={:#x}", site.pc + 4), subject_.program},
                {{"LC_ALL", "C"}}});
  return read_place(listed.output, site.pc, subject_);
}

void CrashExplainer::explain(CheckResult& result) {
  if (!result.crash) return;
  const auto [place, is_new] = places_.try_emplace(result.crash->pc);
  if (is_new) place->second = place_of(*result.crash);

  std::string& message = result.verdict.message;
  message.insert(std::min(message.find('\n'), message.size()),
                 fmt::format("\n{}{}", report::crash_place_label, place->second));
  if (!result.last_words.empty()) message += "\n" + result.last_words;
  if (subject_.kind == Subject::Kind::user && std::exchange(subject_.glue_in_doubt, false)) {
    message += "\n" + glue_advice(*subject_.user);
  }
}

}  // namespace xtc::host
