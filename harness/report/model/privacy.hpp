#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/report/model/report.hpp"

// People commit and publish reports, and compilers, guests and users put anything in messages.
namespace xtc::report {

struct PrivateNames {
  std::vector<std::string> hosts;
  std::vector<std::string> users;
  std::string working_directory;
  // Folders known by name, so that a space in one cannot pass for the end of a path.
  std::vector<std::string> directories;
};

PrivateNames this_machine();

// A path under the working directory becomes relative, so that a command still runs there; any
// other absolute path is cut to its last part. The names become "<host>" and "<user>".
std::string anonymised(std::string_view text, const PrivateNames& private_names);

// Applies that to all of a report's free text.
void anonymise(Report& report, const PrivateNames& private_names);

}  // namespace xtc::report
