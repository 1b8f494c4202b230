// Processes and their messages.
#pragma once

#include <xtc_proc.h>
#include <xtc/bytes.hpp>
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

// A value that can travel as its bytes. Text and spans travel as what they refer to instead.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::convertible_to<T, std::string_view> &&
                !requires { T::extent; };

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
  detail::require_plain_function<F>();
  using Closure = detail::Closure<F>;
  Pid pid{};
  Closure::give(std::move(function), [&](void* self) {
    return xtc_proc_spawn_with(loop.native(), Closure::call, self, Closure::destroy, &options,
                               &pid);
  });
  return pid;
}

template <class T>
Pid spawn_process(LoopRef loop, Stackless<T> coroutine, const xtc_proc_opts_t& options = {}) {
  Pid pid{};
  std::move(coroutine).launch_unowned(
      [&](auto... rest) { return xtc_proc_spawn_step(loop.native(), rest..., &options, &pid); });
  return pid;
}

inline Pid self() noexcept { return xtc_self(); }

namespace detail {

// One that Bytes does not take.
template <class T>
concept PlainValue = Plain<T> && !FlatRange<T> && !CharacterArray<T> && !std::same_as<T, Bytes>;

// Receiving, as a case. `Match` may be a reference.
template <class Match>
class MessageCase {
 public:
  explicit MessageCase(Match&& matches) : matches_(std::forward<Match>(matches)) {}

  Message receive(Timeout timeout) {
    if constexpr (std::is_null_pointer_v<Match>)
      return finish(xtc_recv(&data_, &size_, timeout.ns()));
    return finish(xtc_recv_match(match(), this, &data_, &size_, timeout.ns()));
  }
  xtc_case_t describe() noexcept { return xtc_on_message(match(), this, &data_, &size_); }
  Message finish(int code) const {
    if (code == XTC_E_AGAIN) return {};
    check(code, "only a process can receive, and a stackless one must co_await xtc::co::receive");
    return {data_, size_};
  }

 private:
  static xtc_match_fn match() noexcept {
    if constexpr (std::is_null_pointer_v<Match>) {
      return nullptr;
    } else {
      return [](const void* bytes, std::size_t size, void* self) -> int {
        return static_cast<MessageCase*>(self)->matches_(
            std::string_view(static_cast<const char*>(bytes), size));
      };
    }
  }

  Match matches_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace detail

// Throws Error: XTC_E_AGAIN if the mailbox is full, XTC_E_INVAL if the process has ended.
inline void send(Pid to, Bytes bytes) {
  detail::check(xtc_send(to, bytes.data, bytes.size), "the process has ended");
}
template <detail::PlainValue T>
void send(Pid to, const T& value) {
  send(to, Bytes(&value, sizeof value));
}

// The same, but it waits that long for room.
inline void send(Pid to, Bytes bytes, Timeout timeout) {
  detail::check(xtc_send_wait(to, bytes.data, bytes.size, timeout.ns()),
                "the process has ended, or the caller cannot wait here");
}
template <detail::PlainValue T>
void send(Pid to, const T& value, Timeout timeout) {
  send(to, Bytes(&value, sizeof value), timeout);
}

inline Message receive(Timeout timeout = forever) {
  return detail::MessageCase<std::nullptr_t>(nullptr).receive(timeout);
}

// The oldest message whose bytes `matches` accepts.
template <std::predicate<std::string_view> Match>
Message receive_if(Match matches, Timeout timeout = forever) {
  return detail::MessageCase<Match&>(matches).receive(timeout);
}

namespace co {

// It waits for room.
inline detail::PlainWait send(Pid to, Bytes bytes, Timeout timeout = forever) {
  return detail::PlainWait(timeout, xtc_on_room(to, bytes.data, bytes.size));
}
template <detail::PlainValue T>
detail::PlainWait send(Pid to, const T& value, Timeout timeout = forever) {
  return co::send(to, Bytes(&value, sizeof value), timeout);
}

inline auto receive(Timeout timeout = forever) {
  return detail::Waiting<detail::MessageCase<std::nullptr_t>>(timeout, nullptr);
}

template <std::predicate<std::string_view> Match>
auto receive_if(Match&& matches, Timeout timeout = forever) {
  detail::require_safe_in_co_await<Match>();
  return detail::Waiting<detail::MessageCase<Match>>(timeout, std::forward<Match>(matches));
}

}  // namespace co

inline void link(Pid pid) { detail::check(xtc_link(pid)); }
inline void unlink(Pid pid) { detail::check(xtc_unlink(pid)); }
inline void monitor(Pid pid) { detail::check(xtc_monitor(pid, nullptr)); }
inline void exit(int reason) { detail::check(xtc_exit_self(reason)); }
inline void exit(Pid pid, int reason) { detail::check(xtc_exit_pid(pid, reason)); }

}  // namespace xtc
