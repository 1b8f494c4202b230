// Drives the built xtcbench from a shell, as a user would, in a folder of its own.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "harness/host/system/process.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/report/model/report.hpp"

namespace xtc::cli {

using host::Finished;
using report::Status;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The folder starts with switch.c and an empty fault.h. TMPDIR is its tmp/.
class CliTest : public testing::Test {
 protected:
  CliTest();

  host::Invocation shell(const std::string& script) const;
  Finished sh(const std::string& script) const;
  // "exit 2: " and then all that the script printed.
  std::string outcome(const std::string& script) const;
  // Runs `xtcbench ARGUMENTS -o r.json`, expects that exit status, and reads the report.
  report::Report report_of(const std::string& arguments, int status = 0) const;

  void write(const std::string& name, const std::string& text) const;
  void write_program(const std::string& name, const std::string& script) const;
  std::string read(const std::string& name) const;

  // Sends the signal once the script has printed `cue`, and returns how it ended.
  host::Ending signal_at(const std::string& script, const std::string& cue, int signal) const;
  // The command lines of what this test started and is still running, after time to die.
  std::string survivors() const;

  const std::filesystem::path& folder() const { return scratch_.path(); }

 private:
  host::Scratch scratch_;
};

// A check that any working switch passes, and that switches.
inline const std::string one_check = " --check abi/registers ";

}  // namespace xtc::cli
