// What `watch` is asked to do, as the user gave it.
#pragma once

#include <optional>

#include "harness/host/system/words.hpp"

namespace xtc::host::watch {

inline constexpr int default_switches = 200;

struct Request {
  Words command;
  Words symbols;
  std::string sysroot;
  std::optional<int> switches;
  double time_limit_seconds = 86400;
  std::string name;
  Words waivers;
  bool strict = false;
  bool output_to_stderr = false;  // standard output is kept for the report
};

}  // namespace xtc::host::watch
