#include "harness/guest/checks/support/messages.hpp"

#include "harness/guest/verdict.hpp"

namespace xtc::guest {

std::string take_text(void* data, std::size_t size) {
  std::string message(static_cast<const char*>(data), size);
  xtc_free(data);
  return message;
}

void send_text(xtc_pid_t to, std::string_view text) {
  REQUIRE_OK(xtc_send(to, text.data(), text.size()));
}

std::string receive_text(std::int64_t timeout) {
  void* data = nullptr;
  std::size_t size = 0;
  const int code = xtc_recv(&data, &size, timeout);
  if (code == XTC_E_AGAIN) return "(none)";
  REQUIRE_OK(code);
  return take_text(data, size);
}

int receive_reason(decltype(xtc_down_decode) decode, xtc_pid_t pid) {
  void* data = nullptr;
  std::size_t size = 0;
  REQUIRE_OK(xtc_recv(&data, &size, no_timeout));
  xtc_pid_t ended = XTC_PID_NONE;
  int reason = INT32_MIN;
  REQUIRE_OK(decode(data, size, &ended, &reason));
  REQUIRE(xtc_pid_eq(ended, pid));
  xtc_free(data);
  return reason;
}

}  // namespace xtc::guest
