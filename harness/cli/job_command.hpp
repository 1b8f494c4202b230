// What `run`, `verify` and `bench` share: their options, and what becomes of the report.
#pragma once

#include "harness/cli/command.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::cli {

struct Stages {
  bool verify = false;
  bool measure = false;
};

// Adds the options of these stages to `command`, and the work.
Command job_command(Command command, Stages stages);

// `watch` has the same -o. An empty `output` saves nothing, and "-" shows nothing.
void require_not_overwritten(const std::vector<std::string>& inputs, const std::string& output);
void show_and_save(const std::string& table, const report::Report& report,
                   const std::string& output);

}  // namespace xtc::cli
