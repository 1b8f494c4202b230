// A command, described as data, so that only parser.cpp needs the argument library.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace xtc::cli {

struct Option {
  // "-o,--output", or a bare word for a positional argument.
  std::string names;
  // Where the value goes. A bool makes a flag, and a vector an option that may be repeated.
  std::variant<bool*, std::optional<int>*, double*, std::string*, std::vector<std::string>*> value;
  std::string placeholder;  // "FILE"
  std::string help;
  std::vector<std::string> choices = {};  // in any letter case; empty allows anything
  bool required = false;
  bool takes_several = false;  // values after one mention, as from a shell's `*.S`
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options = {};
  // Returns the exit code. It owns what the options point to, by holding a shared_ptr.
  std::function<int()> run = {};
  // If it runs a program, this gets the words after "--" just as they are.
  std::vector<std::string>* program = nullptr;
};

// Parses the arguments and runs the command that they name. Returns the exit code.
int dispatch(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace xtc::cli
