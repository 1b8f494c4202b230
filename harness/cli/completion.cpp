#include "harness/cli/completion.hpp"

#include <fmt/format.h>

#include "harness/host/system/words.hpp"
#include "harness/utility/text.hpp"

namespace xtc::cli {
namespace {

// Where nothing is offered, `-o default` completes a file name.
constexpr const char* driver = R"bash(
_xtcbench() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} words
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=
  ((COMP_CWORD > 1)) || command=

  case $previous in
    --target | --substrate | --poller | --check | --workload | --against)
      local kind=${previous#--}
      [[ $kind == against ]] && kind=substrate
      words=$("$program" list "${kind}s" --json 2>/dev/null |
        grep -o '"name": *"[^"]*"' | cut -d '"' -f 4)
      case $previous in --target | --substrate | --poller) words+=" all" ;; esac
      [[ $previous == --target ]] && words+=" extra"
      ;;
    *) words=$(_xtcbench_words "$command" "$previous" "$word") ;;
  esac
  # Only the last item of a comma list is completed.
  local last=${word##*,}
  mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$words" -- "$last")
}

complete -o default -F _xtcbench xtcbench
)bash";

std::string rule(const std::string& pattern, const host::Words& words) {
  return fmt::format("    {}) echo '{}' ;;\n", pattern, join(words, " "));
}

// The first rule that matches "COMMAND PREVIOUS WORD" wins, so values come before options.
std::string rules_for(const Command& command) {
  std::string rules;
  host::Words options = {"--help"};
  host::Words positional_choices;
  for (const Option& option : command.options) {
    if (!option.names.starts_with('-')) {
      host::append(positional_choices, option.choices);
      continue;
    }
    for (const std::string& name : host::split(option.names, ",")) {
      options.push_back(name);
      if (std::holds_alternative<bool*>(option.value)) continue;
      rules += rule(fmt::format("'{} {} '*", command.name, name), option.choices);
    }
  }
  return rules + rule(fmt::format("'{} '*' -'*", command.name), options) +
         rule(fmt::format("'{} '*", command.name), positional_choices);
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  std::string rules;
  host::Words first_words = {"--help", "--version"};
  for (const Command& command : commands) {
    rules += rules_for(command);
    first_words.push_back(command.name);
  }
  return "# Bash completion for xtcbench, from `xtcbench generate bash`.\n"
         "# shellcheck shell=bash\n\n"
         "_xtcbench_words() {\n  case \"$1 $2 $3\" in\n" +
         rules + rule("' '*", first_words) + "  esac\n}\n" + driver;
}

}  // namespace xtc::cli
