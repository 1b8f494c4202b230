#include "harness/cli/tests/fixture.hpp"

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "harness/report/storage/report_file.hpp"
#include "harness/utility/files.hpp"

namespace xtc::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

CliTest::CliTest() {
  fs::create_directory(folder() / "tmp");
  fs::create_directory(folder() / "bin");
  fs::create_symlink(XTC_PROGRAM, folder() / "bin/xtcbench");
  fs::copy_file(XTC_SOURCES "/harness/cli/tests/switch.c", folder() / "switch.c");
  fs::copy_file(XTC_SOURCES "/harness/cli/tests/fault.h", folder() / "fault.h");
}

host::Invocation CliTest::shell(const std::string& script) const {
  const char* path = std::getenv("PATH");
  return {{"bash", "-c", script},
          {{"PATH", (folder() / "bin").string() + ":" + (path ? path : "")},
           {"TMPDIR", folder() / "tmp"},
           {"XTC_TEST_FOLDER", folder()}},
          folder()};
}

Finished CliTest::sh(const std::string& script) const { return run_tool(shell(script)); }

std::string CliTest::outcome(const std::string& script) const {
  const Finished finished = sh(script);
  const std::string& signal = finished.ending.signal;
  return (signal.empty() ? "exit " + std::to_string(finished.ending.exit_status) : signal) + ": " +
         finished.all_text();
}

report::Report CliTest::report_of(const std::string& arguments, int status) const {
  fs::remove(folder() / "r.json");
  EXPECT_THAT(outcome("xtcbench " + arguments + " -o r.json"),
              testing::StartsWith("exit " + std::to_string(status)))
      << arguments;
  return report::load_report(folder() / "r.json");
}

void CliTest::write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder() / name).parent_path());
  write_file(folder() / name, text);
}

void CliTest::write_program(const std::string& name, const std::string& script) const {
  write(name, "#!/bin/sh\n" + script + "\n");
  fs::permissions(folder() / name, fs::perms::owner_all);
}

std::string CliTest::read(const std::string& name) const { return contents(folder() / name); }

host::Ending CliTest::signal_at(const std::string& script, const std::string& cue,
                                int signal) const {
  host::Child child(shell("echo $$ >pid; exec env " + script));
  const host::Deadline deadline = host::Clock::now() + 20min;
  bool sent = false;
  host::Child::Event event;
  while ((event = child.wait(deadline)) == host::Child::Event::text) {
    if (sent || child.errors().find(cue) == std::string::npos) continue;
    std::this_thread::sleep_for(300ms);  // for what was just announced to get going
    sent = kill(std::stoi(read("pid")), signal) == 0;
  }
  EXPECT_TRUE(sent) << child.errors();
  return event == host::Child::Event::ended ? child.ending() : host::Ending{0, "still running"};
}

std::string CliTest::survivors() const {
  const std::string mark = "XTC_TEST_FOLDER=" + folder().string();
  for (int attempt = 0;; ++attempt) {
    std::string found;
    for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
      if (contents(process.path() / "environ").find(mark) != std::string::npos) {
        found += contents(process.path() / "cmdline") + "\n";
      }
    }
    if (found.empty() || attempt == 200) return found;
    std::this_thread::sleep_for(100ms);
  }
}

}  // namespace xtc::cli
