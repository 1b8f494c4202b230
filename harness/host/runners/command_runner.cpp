// --runner. Some commands hand their arguments to a shell (ssh) and others run them as they are
// (docker exec), so each is only ever given one plain word: `sh`, or a guest's path.
#include <fmt/format.h>

#include <mutex>

#include "harness/host/runners/runner.hpp"
#include "harness/host/selection/names.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// The shell cleans up when its input ends, so also when xtcbench is killed or the line drops.
// Ending an ssh client does not end what it started, so guests are found by their executable.
constexpr std::string_view opening_script = R"sh(
end_strays() {
  ls -l /proc/[0-9]*/exe 2>/dev/null | while read -r line; do
    case $line in *" -> $folder/"*) line=${line%%/exe -> *}; kill -9 "${line##*/}" 2>/dev/null;; esac
  done
}
folder=$(mktemp -d "${TMPDIR:-/tmp}/xtcbench-XXXXXX") && folder=$(cd "$folder" && pwd -P) || exit
trap 'end_strays; rm -rf "$folder"' EXIT
trap exit HUP INT TERM PIPE
echo "@shell $folder"
)sh";

class CommandRunner : public Runner {
 public:
  explicit CommandRunner(const std::string& command)
      : command_(command), shell_(invocation_of("sh")) {
    // A command that cannot run a shell, such as an emulator, is given the guest where it is.
    folder_ = ask_shell(opening_script, 2min);
  }
  ~CommandRunner() override { shell_.let_finish(Clock::now() + 5s); }

  std::string place(const fs::path& guest) override {
    if (!folder_) return guest;
    const std::lock_guard lock(mutex_);
    const std::string bytes = read_file(guest, max_build_file_bytes);
    std::string path = fmt::format("{}/{}-{}", *folder_, placed_++, guest.filename().string());
    // A shell reads ahead, so the bytes must wait until `head` is the reader.
    const std::string receive =
        fmt::format("echo @shell go; head -c {0} >{1} && chmod +x {1} || exit; echo @shell done\n",
                    bytes.size(), shell_quoted(path));
    if (!ask_shell(receive, 1min) || !ask_shell(bytes, 10min)) {
      throw InconclusiveError(
          fmt::format("cannot copy a guest through '{}':\n{}", command_, shell_.errors()));
    }
    return path;
  }

  Invocation invocation(const std::string& guest) const override { return invocation_of(guest); }

  bool emulated() const override { return !find_word({"qemu*", "wine*", "valgrind"}).empty(); }

  // Its arguments may name a host, and so stay out of the report.
  std::string description() const override { return find_word({"*"}); }

  bool broke(const Ending& ending) const override {
    constexpr int ssh_failed = 255, cannot_execute = 126, not_found = 127;
    return ending.exit_status == ssh_failed || ending.exit_status == cannot_execute ||
           ending.exit_status == not_found;
  }

  void end_strays() override {
    const std::lock_guard lock(mutex_);
    if (folder_) ask_shell("end_strays; echo @shell done\n", 1min);
  }

 private:
  Invocation invocation_of(const std::string& program) const {
    return {{"/bin/sh", "-c", command_ + " " + shell_quoted(program)}};
  }

  // The first program's name in the command that matches.
  std::string find_word(const Words& patterns) const {
    for (const std::string& word : split(command_, " \t'\"")) {
      std::string name = fs::path(word).filename();
      if (word.find('=') == std::string::npos && matches_any(patterns, name)) return name;
    }
    return "";
  }

  // Sends text to the shell and returns its next answer, passing over any login banner.
  std::optional<std::string> ask_shell(std::string_view text, Clock::duration limit) {
    constexpr std::string_view marker = "@shell ";
    constexpr std::size_t max_banner_bytes = 1 << 20;
    const Deadline deadline = Clock::now() + limit;
    std::string& output = shell_.output();
    shell_.send(text);
    while (shell_.wait(deadline) == Child::Event::text &&
           output.size() + shell_.errors().size() < max_banner_bytes) {
      const std::size_t start = output.find(marker);
      const std::size_t end = output.find('\n', start);
      if (end == std::string::npos) continue;
      return std::exchange(output, {}).substr(start + marker.size(), end - start - marker.size());
    }
    return std::nullopt;
  }

  std::string command_;
  Child shell_;
  std::optional<std::string> folder_;  // on the runner's side
  std::mutex mutex_;
  int placed_ = 0;
};

}  // namespace

std::unique_ptr<Runner> command_runner(const std::string& command) {
  return std::make_unique<CommandRunner>(command);
}

}  // namespace xtc::host
