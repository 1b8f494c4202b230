#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <type_traits>

#include "harness/cli/command.hpp"
#include "harness/host/system/build_facts.hpp"
#include "harness/host/system/console.hpp"
#include "harness/utility/error.hpp"

namespace xtc::cli {
namespace {

constexpr int usage_exit = static_cast<int>(Exit::bad_input);

std::string examples_text(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

template <class Value>
void add_option(CLI::App& app, const Option& option, Value* value) {
  if constexpr (std::is_same_v<Value, bool>) {
    app.add_flag(option.names, *value, option.help);
  } else {
    CLI::Option* added = app.add_option(option.names, *value, option.help);
    added->type_name(option.placeholder)->required(option.required);
    // With one value for each mention, `--cflag -O3` takes a value that starts with a dash.
    if (added->nonpositional()) added->allow_extra_args(option.takes_several);
    // An unset variable in a script must not pass for the default.
    added->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
    if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  }
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App* added = app.add_subcommand(command.name, command.summary);
  const char* rest = command.program ? "The program and its arguments follow \"--\".\n\n" : "";
  added->footer(rest + examples_text(command.examples));
  for (const Option& option : command.options) {
    std::visit([&](auto* value) { add_option(*added, option, value); }, option.value);
  }
}

int run_reporting_errors(const Command& command) {
  try {
    return command.run();
  } catch (const std::exception& error) {
    host::say(std::string("xtcbench: ") + error.what());
    const auto* own = dynamic_cast<const CommandError*>(&error);
    return static_cast<int>(own ? own->exit() : Exit::inconclusive);
  }
}

}  // namespace

int dispatch(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app("Is a context switch correct, and what does it cost?", "xtcbench");
  app.set_version_flag("--version", std::string("xtcbench ") + host::build_facts::version);
  app.require_subcommand(0, 1);
  std::vector<std::string> examples;
  std::string names;
  for (const Command& command : commands) {
    add_command(app, command);
    examples.push_back(command.examples.front());
    names += " " + command.name;
    if (command.program && argc > 1 && command.name == argv[1]) {
      char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
      command.program->assign(std::min(dashes + 1, argv + argc), argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
  }
  app.footer(examples_text(examples) +
             "\n\nExit: 0 all held, 1 a failure or regression, 2 wrong usage or input, "
             "3 could not find out.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    if (app.get_subcommands().empty()) std::fprintf(stderr, "Commands:%s\n", names.c_str());
    return usage_exit;
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return run_reporting_errors(command);
  }
  std::fputs(app.help().c_str(), stderr);
  return usage_exit;
}

}  // namespace xtc::cli
