// What the user sees on standard error while the work goes on. Any thread may call these.
#pragma once

#include <string_view>

namespace xtc::host {

void set_verbose(bool on);

// A line that stays.
void say(std::string_view line);
void say_if_verbose(std::string_view line);

// A line that the next one replaces, shown only on a terminal. An empty one removes it.
void show_progress(std::string_view line);

}  // namespace xtc::host
