// --runner kernel:IMAGE. One virtual machine serves the whole run. It has no network device and no
// disk, and the kernel needs no module:
//
//     guests    are written to memory that it shares with us
//     streams   xtc-relay, one for each guest  <->  Multiplexer  <->  the console  <->  its init
#include <fmt/format.h>

#include <fstream>

#include "harness/host/runners/kernel/multiplexer.hpp"
#include "harness/host/runners/runner.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/installation.hpp"
#include "harness/host/toolchain/tools.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/files.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t shared_bytes = 256 << 20;
constexpr std::size_t largest_page = 64 << 10;
constexpr auto boot_limit = 3min;

const Board& board_for(const Target& target) {
  if (target.board) return *target.board;
  Words bootable;
  for (const Target& other : all_targets()) {
    if (other.board) bootable.push_back(other.name);
  }
  throw InputError(fmt::format("no kernel can be booted for {}, only for: {}", target.name,
                               join(bootable, " ")));
}

// QEMU would run any bytes as an Arm kernel, and stay silent.
void require_kernel(const std::string& image, const Target& target, const Board& board) {
  const std::string start = read_file(image, max_build_file_bytes).substr(0, 1024);
  const bool wrapped = start.starts_with("\x1f\x8b") || start.starts_with("\177ELF");
  if (!wrapped && start.find(board.image_magic) == std::string::npos) {
    throw InputError(
        fmt::format("{} is not a Linux image for {}. Give a vmlinuz", image, target.name));
  }
}

void build_initramfs(const Target& target, const fs::path& folder) {
  const fs::path sources = source_folder();
  const Words compile =
      target.compile_command({"-std=c++20", "-static", "-s", "-I", sources,
                              sources / "harness/guest/machine_init.cpp", "-o", "init"});
  const Words pack = {"sh", "-c", "echo init | cpio --quiet -o -H newc -O initramfs"};
  for (const Words& words : {compile, pack}) {
    const Finished finished = run_tool({words, {{"TMPDIR", folder}}, folder});
    if (!finished.ending.clean()) {
      throw InconclusiveError("cannot make the initramfs:\n" + finished.all_text());
    }
  }
}

// Paths are from the scratch folder, so that no comma in one can be taken for QEMU's.
Words boot_command(const Board& board, const fs::path& image) {
  Words words = {board.emulator, "-nodefaults", "-no-user-config", "-nic", "none", "-display",
                 "none",         "-no-reboot",  "-accel",          "tcg",  "-smp", "2",
                 "-m",           "1G"};
  append(words, board.flags);
  append(words, {"-serial", "unix:console", "-device", "ivshmem-plain,memdev=guests", "-object",
                 fmt::format("memory-backend-file,id=guests,mem-path=guests,share=on,size={}",
                             shared_bytes)});
  // The ciphers' self-tests are much of a boot.
  append(words, {"-kernel", image, "-initrd", "initramfs", "-append",
                 "console=" + board.console + " quiet panic=-1 cryptomgr.notests"});
  return words;
}

class KernelRunner : public Runner {
 public:
  KernelRunner(const Target& target, const Board& board, const fs::path& image)
      : emulator_(board.emulator), multiplexer_(socket()) {
    build_initramfs(target, scratch_.path());
    shared_.open(scratch_.path() / "guests", std::ios::binary);
    show_progress("booting " + image.filename().string());
    Child& qemu = qemu_.emplace(Invocation{.words = boot_command(board, fs::absolute(image)),
                                           .directory = scratch_.path()});

    const Deadline deadline = Clock::now() + boot_limit;
    while (!(release_ = multiplexer_.release())) {
      const bool ended = qemu.wait(Clock::now() + 20ms) == Child::Event::ended;
      if (!ended && Clock::now() < deadline) continue;
      throw InconclusiveError(
          fmt::format("{} does not boot: {} {}\n{}{}", image.string(), emulator_,
                      ended ? qemu.ending().describe() : "still runs after three minutes",
                      qemu.errors(), multiplexer_.console_text()));
    }
  }

  std::string place(const fs::path& guest) override {
    const std::string bytes = read_file(guest, shared_bytes);
    const std::lock_guard lock(mutex_);
    const std::size_t offset = used_;
    used_ += (bytes.size() / largest_page + 1) * largest_page;
    if (used_ > shared_bytes) {
      throw InconclusiveError(
          "a booted kernel takes 256 MiB of guests: give fewer substrates at once");
    }
    shared_.seekp(static_cast<std::streamoff>(offset)) << bytes << std::flush;
    if (!shared_) {
      throw InconclusiveError(fmt::format("cannot write in {} ({})", scratch_.path().string(),
                                          room_at(scratch_.path())));
    }
    return fmt::format("{}-{}", offset, bytes.size());
  }

  Invocation invocation(const std::string& guest) const override {
    return {{native_guest_folder() / "xtc-relay", socket(), guest}};
  }

  bool emulated() const override { return true; }
  bool emulates_system_calls() const override { return false; }

  std::string description() const override {
    return fmt::format("{} {}, Linux {}", emulator_, version_of(emulator_), release_.value_or(""));
  }

  bool broke(const Ending& ending) const override {
    constexpr int machine_stopped = 255, cannot_execute = 126;
    return ending.exit_status == machine_stopped || ending.exit_status == cannot_execute;
  }

 private:
  fs::path socket() const { return scratch_.path() / "console"; }

  Scratch scratch_;
  std::string emulator_;
  Multiplexer multiplexer_;
  std::optional<Child> qemu_;  // ends first, so that the multiplexer cannot wait for it
  std::optional<std::string> release_;
  std::mutex mutex_;  // for the next two
  std::ofstream shared_;
  std::size_t used_ = 0;
};

}  // namespace

std::unique_ptr<Runner> kernel_runner(const Target& target, const std::string& image) {
  const Board& board = board_for(target);
  require_kernel(image, target, board);
  Tools tools = tools_for(target, {.compiles = true, .has_own_runner = true});
  append(tools, {{board.emulator, {board.package}}, {"cpio", {"cpio"}}});
  require_tools(tools);
  return std::make_unique<KernelRunner>(target, board, image);
}

}  // namespace xtc::host
