// Messages between processes, as text.
#pragma once

#include <xtc_proc.h>

#include <string>
#include <string_view>

#include "harness/guest/checks/support/durations.hpp"

namespace xtc::guest {

// Frees a received message.
std::string take_text(void* data, std::size_t size);

void send_text(xtc_pid_t to, std::string_view text);
// The next message, or "(none)" after the timeout.
std::string receive_text(std::int64_t timeout = no_timeout);
// The next message must be one that `decode` accepts, about `pid`. Gives its reason.
int receive_reason(decltype(xtc_down_decode) decode, xtc_pid_t pid);

}  // namespace xtc::guest
