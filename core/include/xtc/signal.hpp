// Signals as waits: `xtc::wait_signal({SIGINT, SIGTERM})`. xtc_signal.h has the rules.
#pragma once

#include <xtc_signal.h>
#include <xtc/select.hpp>

#include <concepts>
#include <csignal>
#include <cstddef>
#include <utility>

namespace xtc {

// Not an initializer_list, which g++ 12 cannot compile inside a co_await expression.
struct Signals {
  static constexpr std::size_t most = 16;

  template <std::same_as<int>... Numbers>
    requires(sizeof...(Numbers) >= 1 && sizeof...(Numbers) <= most)
  Signals(Numbers... list) noexcept : numbers{list...}, count(sizeof...(Numbers)) {}

  int numbers[most];
  std::size_t count;
};

namespace detail {

inline void check_signals(int code) {
  check(code, "a signal cannot be caught or reports a fault, or the caller cannot wait here");
}

class SignalCase {
 public:
  explicit SignalCase(const Signals& signals) noexcept : signals_(signals) {}
  xtc_case_t describe() noexcept {
    return xtc_on_signal(signals_.numbers, signals_.count, &which_);
  }
  int finish(int code) const {
    check_signals(code);
    return which_;
  }

 private:
  Signals signals_;
  int which_ = 0;
};

}  // namespace detail

// Keeps these signals for wait_signal from now on, and not only from its first call.
inline void catch_signals(const Signals& signals) {
  detail::check_signals(xtc_signal_catch(signals.numbers, signals.count));
}
// Puts the earlier handlers back, as for a second Ctrl-C that should end a slow shutdown.
inline void restore_signals(const Signals& signals) {
  detail::check_signals(xtc_signal_restore(signals.numbers, signals.count));
}

// Gives the one that came. A timeout throws, as a socket's does.
inline int wait_signal(const Signals& signals, Timeout timeout = forever) {
  int which = 0;
  detail::check_signals(xtc_signal_wait(signals.numbers, signals.count, &which, timeout.ns()));
  return which;
}

// For select: handler(int signal).
template <class Handler>
auto on_signal(const Signals& signals, Handler&& handler) {
  return detail::Clause<detail::SignalCase, Handler>(std::forward<Handler>(handler), signals);
}

namespace co {

inline auto wait_signal(const Signals& signals, Timeout timeout = forever) {
  return detail::Waiting<detail::SignalCase>(timeout, signals);
}

}  // namespace co
}  // namespace xtc
