#include "harness/host/toolchain/guest_build.hpp"

#include <fmt/format.h>

#include "harness/host/system/build_facts.hpp"
#include "harness/host/system/console.hpp"
#include "harness/host/system/process.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/toolchain/cache.hpp"
#include "harness/host/toolchain/installation.hpp"
#include "harness/utility/error.hpp"
#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

namespace fs = std::filesystem;

constexpr const char* cross_flags = "-O2 -DNDEBUG";

void add_size_and_age(Digest& digest, const fs::path& file) {
  std::error_code absent;
  digest.add(fmt::format("{} {}", fs::file_size(file, absent),
                         fs::last_write_time(file, absent).time_since_epoch().count()));
}

// The compiler, the assembler, the linker and the static libraries are upgraded separately.
void add_toolchain(Digest& digest, const Target& target) {
  const std::string compiler = target.compiler();
  digest.add(run_tool({target.compile_command({"--version"})}).output);
  add_size_and_age(digest, find_program(compiler).value_or(""));
  const std::string c_library = target.windows ? "libmingwex.a" : "libc.a";
  for (const std::string& question :
       Words{"-print-prog-name=cc1plus", "-print-prog-name=as", "-print-prog-name=ld",
             "-print-file-name=libstdc++.a", "-print-file-name=liburing.a",
             "-print-file-name=" + c_library}) {
    for (const std::string& file :
         split(run_tool({target.compile_command({question})}).output, "\n")) {
      add_size_and_age(digest, file);
    }
  }
}

std::string digest_of_sources(GuestSet set, const fs::path& root) {
  Digest digest;
  for (const fs::path& file : guest_source_files(set)) {
    digest.add(file.string());
    digest.add_file(root / file);
  }
  return digest.hex();
}

// CMake cannot work in a folder whose path holds a quote or a semicolon, as the prefix's may.
void copy_sources(GuestSet set, const fs::path& copy, const std::string& expected_digest) {
  for (const fs::path& file : guest_source_files(set)) {
    if (!fs::exists(copy / file)) copy_to_scratch(source_folder() / file, copy / file);
  }
  if (digest_of_sources(set, copy) != expected_digest) {
    throw InconclusiveError("xtcbench's sources changed during the run; run it again");
  }
}

// Shortened, as a link command would crowd out the error after it.
std::string last_lines(const std::string& text) {
  constexpr std::ptrdiff_t most = 40;
  Words lines = split(text, "\n");
  lines.erase(lines.begin(), lines.end() - std::min(most, std::ssize(lines)));
  for (std::string& line : lines) line = shortened(line, 300);
  return join(lines, "\n");
}

void build_step(const Target& target, const fs::path& work, const Words& words) {
  Invocation step{.words = words, .directory = work, .stops_its_children = true};
  // These would change the guests without changing their name in the cache.
  for (const char* name : {"CFLAGS", "CXXFLAGS", "ASMFLAGS", "LDFLAGS", "ASM", "CPATH",
                           "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    step.environment[name] = std::nullopt;
  }
  step.environment["TMPDIR"] = work;          // an interrupted compiler leaves its files behind
  step.environment["CCACHE_BASEDIR"] = work;  // so that a ccache, if in use, sees the same paths
  const Finished finished = run_tool(step);
  if (!finished.ending.clean()) {
    const std::string output = finished.all_text();
    const std::size_t failure = output.find("FAILED: ");  // what ninja says before it went well
    throw InconclusiveError(
        fmt::format("cannot build the guests for {}: {} {}\n{}", target.name, words.front(),
                    finished.ending.describe(),
                    last_lines(output.substr(failure == output.npos ? 0 : failure))));
  }
  if (words.front() == "ninja") say_if_verbose(finished.output);
}

fs::path folder_of(GuestSet set, const fs::path& guests) {
  return set == GuestSet::abi ? guests / "abi" : guests;
}

fs::path build(const Target& target, GuestSet set, const fs::path& work, std::size_t jobs) {
  const bool abi_only = set == GuestSet::abi;
  const fs::path guests = work / "build/guests";
  build_step(target, work,
             {"cmake", "-S", "source", "-B", "build", "-G", "Ninja", "--toolchain",
              work / "source/cross" / (target.name + ".cmake"), "-DCMAKE_BUILD_TYPE=Release",
              fmt::format("-DCMAKE_CXX_FLAGS_RELEASE={}", cross_flags), "-DXTC_INSTALL=OFF",
              fmt::format("-DXTC_ABI_GUESTS_ONLY={}", abi_only)});
  build_step(target, work,
             {"ninja", "-C", "build", "-v", "-j", std::to_string(jobs),
              abi_only ? "xtc-abi-guests" : "xtc-guests"});
  if (!abi_only) fs::remove_all(folder_of(GuestSet::abi, guests));  // cached apart
  return folder_of(set, guests);
}

}  // namespace

fs::path GuestBuild::folder(GuestSet set, std::size_t jobs) const {
  const Target& target = *target_;
  if (target.is_host()) return folder_of(set, native_guest_folder());
  const std::string sources = digest_of_sources(set, source_folder());
  Digest inputs;
  inputs.add(sources);
  inputs.add(cross_flags);
  add_toolchain(inputs, target);
  const bool abi_only = set == GuestSet::abi;
  return cached(fmt::format("{}-{}-{}", target.name, abi_only ? "abi" : "full", inputs.hex()), [&] {
    say(fmt::format("{}: building {}, once", target.name,
                    abi_only ? "the abi/* checks" : "libxtc with its checks and workloads"));
    copy_sources(set, work_ / "source", sources);
    return build(target, set, work_, jobs);
  });
}

std::string guest_name(const Target& target, const std::string& kind, GuestSet set) {
  return (set == GuestSet::abi ? "xtc-abi-guest-" : "xtc-guest-") + kind + target.program_suffix();
}

std::string guest_flags(const Target& target) {
  return target.is_host() ? build_facts::compiler_flags : cross_flags;
}

}  // namespace xtc::host
