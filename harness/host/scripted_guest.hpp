// For tests: a target of guests that are shell scripts.
#pragma once

#include <string>

#include "harness/host/plan/run_plan.hpp"

namespace xtc::host {

// A command that prints this reply.
inline std::string sends(const protocol::Reply& reply) {
  return "printf %s " + shell_quoted(protocol::encode(reply)) + ";";
}

// Takes a subject's `placed` for a script, and runs it for each request. That has its fields from
// $3 on.
struct ScriptRunner : Runner {
  Invocation invocation(const std::string& script) const override {
    return {{"sh", "-c",
             sends(protocol::Started{}) + "while read -r request; do set -- $request\n" + script +
                 "\ndone"}};
  }
  bool emulated() const override { return false; }
  std::string description() const override { return ""; }
};

struct ScriptedTarget : TargetPlan {
  ScriptedTarget() : TargetPlan{&host_target(), std::make_unique<ScriptRunner>()} {}

  SubjectPlan& add(const std::string& name, const std::string& script, const Catalog& catalog) {
    return subjects.emplace_back(
        SubjectPlan{{target, name, Subject::Kind::own}, runner.get(), "", script, catalog});
  }
};

}  // namespace xtc::host
