// Processes and their messages.
#pragma once

#include <xtc_proc.h>
#include <xtc/loop.hpp>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace xtc {

using Pid = xtc_pid_t;

// A value that can travel as its bytes. Text travels as its characters instead.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::convertible_to<T, std::string_view>;

// What an exit or down message says.
struct Ending {
  Pid pid;
  int reason;
};

// A received message, or none after a timeout.
class Message {
 public:
  Message() = default;
  Message(void* data, std::size_t size) noexcept : data_(data), size_(size) {}

  explicit operator bool() const noexcept { return data_ != nullptr; }
  const void* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  std::string_view text() const noexcept { return {static_cast<const char*>(data()), size()}; }

  // Error(XTC_E_RANGE) if the message has another size.
  template <Plain T>
  T as() const {
    if (size() != sizeof(T)) throw Error(XTC_E_RANGE);
    T value;
    std::memcpy(&value, data(), sizeof value);
    return value;
  }

  std::optional<Ending> as_down() const noexcept { return decode(xtc_down_decode); }
  std::optional<Ending> as_exit() const noexcept { return decode(xtc_exit_decode); }

 private:
  struct Free {
    void operator()(void* data) const noexcept { xtc_free(data); }
  };

  std::optional<Ending> decode(decltype(xtc_down_decode) decoder) const noexcept {
    Ending ending{};
    if (decoder(data(), size(), &ending.pid, &ending.reason) != XTC_OK) return std::nullopt;
    return ending;
  }

  std::unique_ptr<void, Free> data_;
  std::size_t size_ = 0;
};

template <std::invocable F>
Pid spawn_process(LoopRef loop, F function, const xtc_proc_opts_t& options = {}) {
  using Closure = detail::Closure<F>;
  Pid pid{};
  Closure::give(std::move(function), [&](void* self) {
    return xtc_proc_spawn_with(loop.native(), Closure::call, self, Closure::destroy, &options,
                               &pid);
  });
  return pid;
}

inline Pid self() noexcept { return xtc_self(); }

// Throws Error: XTC_E_AGAIN if the mailbox is full, XTC_E_INVAL if the process has ended.
inline void send(Pid to, std::string_view text) {
  detail::check(xtc_send(to, text.data(), text.size()));
}
template <Plain T>
void send(Pid to, const T& value) {
  detail::check(xtc_send(to, &value, sizeof value));
}

inline Message receive(Timeout timeout = forever) {
  void* data = nullptr;
  std::size_t size = 0;
  if (!detail::check_in_time(xtc_recv(&data, &size, timeout.ns()))) return {};
  return {data, size};
}

// The oldest message whose bytes `matches` accepts.
template <std::predicate<std::string_view> Match>
Message receive_if(Match matches, Timeout timeout = forever) {
  const auto match = [](const void* bytes, std::size_t size, void* user) -> int {
    return (*static_cast<Match*>(user))(std::string_view(static_cast<const char*>(bytes), size));
  };
  void* data = nullptr;
  std::size_t size = 0;
  if (!detail::check_in_time(xtc_recv_match(match, &matches, &data, &size, timeout.ns())))
    return {};
  return {data, size};
}

inline void link(Pid pid) { detail::check(xtc_link(pid)); }
inline void unlink(Pid pid) { detail::check(xtc_unlink(pid)); }
inline void monitor(Pid pid) { detail::check(xtc_monitor(pid, nullptr)); }
inline void exit(int reason) { detail::check(xtc_exit_self(reason)); }
inline void exit(Pid pid, int reason) { detail::check(xtc_exit_pid(pid, reason)); }

}  // namespace xtc
