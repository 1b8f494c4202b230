#include <fmt/format.h>

#include "harness/host/runners/runner.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/cache.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/utility/error.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A Wine installation of our own in the cache, and its server, which concurrent runs share.
class Prefix {
 public:
  explicit Prefix(const std::string& name)
      : home_(cache_subfolder(name)), users_(cache_subfolder(name + "/users")) {
    users_.lock(FolderLock::Kind::shared);
  }

  // The server's services are no children of ours, so the last run to leave stops them.
  ~Prefix() {
    try {
      if (users_.try_lock(FolderLock::Kind::exclusive)) stop_server();
    } catch (const std::exception&) {
      // The server also leaves by itself, a little later.
    }
  }

  const fs::path& home() const { return home_; }

  Invocation invocation(const Words& words) const {
    return {words,
            {{"WINEPREFIX", home_ / "prefix"},
             {"WINEDEBUG", "-all"},
             // No download dialogs, no debugger on a crash, no entries in the user's menus.
             {"WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe,winemenubuilder.exe="},
             {"WINEARCH", std::nullopt},
             {"DISPLAY", std::nullopt},
             {"WAYLAND_DISPLAY", std::nullopt}}};
  }

  void discard() const {
    stop_server();
    fs::remove_all(home_ / "prefix");
  }

 private:
  // -k2 sends SIGINT, as a bare -k does, but leaves the waiting to -w, which does not poll.
  void stop_server() const {
    for (const char* kill_then_wait : {"-k2", "-w"}) {
      Child(invocation({"wineserver", kill_then_wait})).let_finish(Clock::now() + 20s);
    }
  }

  fs::path home_;
  FolderLock users_;
};

class WineRunner : public Runner {
 public:
  explicit WineRunner(const Target& target)
      : wine_(target.emulator),
        version_(version_of(wine_)),
        prefix_("wine-" + version_),
        running_(cache_subfolder("wine-" + version_ + "/running")) {
    FolderLock setting_up(prefix_.home());
    setting_up.lock(FolderLock::Kind::exclusive);
    const fs::path finished = prefix_.home() / "finished";
    if (!fs::exists(finished) || !start_idle_shell()) {
      // Setting up again would end the guests of the other runs, and fail their checks.
      if (!running_.try_lock(FolderLock::Kind::exclusive)) {
        throw InconclusiveError("Wine does not start\n" +
                                (idle_shell_ ? idle_shell_->errors() : ""));
      }
      say(target.name + ": setting up Wine, once");
      fs::remove(finished);
      set_up();
      fs::create_directory(finished);
    }
    running_.lock(FolderLock::Kind::shared);
  }

  // Wine cannot start a program whose path holds what Windows forbids, as the cache's may.
  std::string place(const fs::path& guest) override {
    const fs::path copy = scratch_.new_folder() / guest.filename();
    copy_to_scratch(guest, copy);
    return copy;
  }

  Invocation invocation(const std::string& guest) const override {
    return prefix_.invocation({wine_, guest});
  }
  // The processor is real, but the system is not, and its fibers and sockets are Wine's.
  bool emulated() const override { return true; }
  std::string description() const override { return wine_ + " " + version_; }

 private:
  void set_up() {
    prefix_.discard();
    if (start_idle_shell()) return;
    const std::string problem = fmt::format(
        "Wine does not start in {}, where it needs 700 MB and has left {}. XDG_CACHE_HOME "
        "chooses another place.\n{}",
        prefix_.home().string(), room_at(prefix_.home()), idle_shell_->errors());
    prefix_.discard();  // or the disk would stay full
    throw InconclusiveError(problem);
  }

  // Now and then Wine fails to start a program, for no lasting reason.
  bool start_idle_shell() { return try_idle_shell() || try_idle_shell() || try_idle_shell(); }

  // The server stops with its last program, and starting it costs as much as twenty checks. An
  // idle shell keeps it up for just as long as this process lives.
  bool try_idle_shell() {
    idle_shell_.emplace(prefix_.invocation({wine_, "cmd", "/q", "/k", "echo", "ready"}));
    const Deadline deadline = Clock::now() + 10min;
    while (idle_shell_->output().find("ready") == std::string::npos) {
      if (idle_shell_->wait(deadline) != Child::Event::text) return false;
    }
    return true;
  }

  std::string wine_;
  std::string version_;
  Scratch scratch_;
  Prefix prefix_;
  FolderLock running_;  // shared by the runs that have started Wine
  std::optional<Child> idle_shell_;
};

}  // namespace

std::unique_ptr<Runner> wine_runner(const Target& target) {
  return std::make_unique<WineRunner>(target);
}

}  // namespace xtc::host
