#include "harness/cli/man_page.hpp"

#include <fmt/format.h>

#include "harness/host/system/build_facts.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

constexpr const char* opening = R"(.SH NAME
xtcbench \- verify and time context switches on thirteen targets
.SH SYNOPSIS
.B xtcbench
.I command
.RI [ options ]
.SH DESCRIPTION
.B xtcbench
tells whether a context switch keeps everything that its ABI demands, and what it costs.
It judges the switches of libxtc or your own, natively, under QEMU or under Wine.
A time measured under an emulator is labelled so, and is never compared with a native one.
.SH COMMANDS
)";

constexpr const char* closing = R"(.SH EXIT STATUS
.TP
.B 0
Everything selected ran and held.
.TP
.B 1
A check failed, or a regression was found.
.TP
.B 2
Wrong usage or input.
.TP
.B 3
It could not find out: a compiler or an emulator is missing, or reports have nothing to compare.
.SH ENVIRONMENT
.TP
.B XDG_CACHE_HOME
Programs built for other targets are kept in its
.I xtcbench
folder, by default
.IR \(ti/.cache/xtcbench .
It may be deleted between runs.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The guides in
.I share/doc/xtcbench
under the installation's prefix.
)";

// Keeps text from being read as roff, and keeps it fit to paste into a shell.
std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '`': escaped += "\\(ga"; break;
      case '\n': escaped += "\n\\&"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string describe(const Option& option) {
  const bool positional = !option.names.starts_with('-');
  const std::string names = positional ? "" : "\\fB" + roff(option.names) + "\\fR ";
  const std::string& value =
      positional && option.placeholder.empty() ? option.names : option.placeholder;
  std::string text = fmt::format(".TP\n{}\\fI{}\\fR\n{}\n", names, roff(value), roff(option.help));
  if (!option.choices.empty()) {
    text += fmt::format(".br\nOne of: {}.\n", roff(join(option.choices, ", ")));
  }
  return text;
}

std::string describe(const Command& command) {
  std::string text = fmt::format(".SS xtcbench {}\n{}\n", command.name, roff(command.summary));
  for (const Option& option : command.options) text += describe(option);
  return text + fmt::format(".PP\nExamples:\n.RS\n.EX\n{}\n.EE\n.RE\n",
                            roff(join(command.examples, "\n")));
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string page = fmt::format(".TH XTCBENCH 1 \"\" \"xtcbench {}\"\n.nh\n.ad l\n{}",
                                 host::build_facts::version, opening);
  for (const Command& command : commands) page += describe(command);
  return page + closing;
}

}  // namespace xtc::cli
