#include "harness/host/system/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <string>

#include "harness/utility/text.hpp"

namespace xtc::host {
namespace {

std::atomic<bool> verbose{false};
std::mutex mutex;
std::size_t progress_width = 0;

// Spaces rather than an escape sequence, which a dumb terminal would print.
void replace_progress(const std::string& text) {
  const std::string eraser =
      progress_width == 0 ? "" : "\r" + std::string(progress_width, ' ') + "\r";
  std::fputs((eraser + text).c_str(), stderr);
}

}  // namespace

void set_verbose(bool on) { verbose = on; }

void say(std::string_view line) {
  const std::lock_guard lock(mutex);
  replace_progress(printable(line) + "\n");
  progress_width = 0;
}

void say_if_verbose(std::string_view line) {
  if (verbose) say(line);
}

void show_progress(std::string_view line) {
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  const std::size_t columns = terminal.ws_col > 8 ? terminal.ws_col : 80;
  const std::string text = shortened(printable(line), columns - 4);
  const std::lock_guard lock(mutex);
  replace_progress(text);
  progress_width = text.size();
}

}  // namespace xtc::host
