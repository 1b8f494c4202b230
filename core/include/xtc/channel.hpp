// Channels: bounded queues between fibers of one loop, between loops, and with plain threads.
#pragma once

#include <xtc_sync.h>
#include <xtc/stackless.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

namespace xtc {
namespace detail {

// False once the channel is closed.
inline bool check_open(int code) {
  if (code == XTC_E_CLOSED) return false;
  check_wait(code);
  return true;
}

// Room for an item that the channel constructs.
template <class T>
class Receiving {
 public:
  explicit Receiving(xtc_channel_t* channel) noexcept : channel_(channel) {}

  void* room() noexcept { return room_; }
  xtc_case_t describe() noexcept { return xtc_on_receive(channel_, room_); }
  std::optional<T> finish(int code) {
    if (!check_open(code)) return std::nullopt;
    struct Destroy {
      void operator()(T* item) const noexcept { std::destroy_at(item); }
    };
    const std::unique_ptr<T, Destroy> item(std::launder(reinterpret_cast<T*>(room_)));
    return std::optional<T>(std::in_place, std::move(*item));
  }

 private:
  xtc_channel_t* channel_;
  alignas(T) std::byte room_[sizeof(T)];
};

// It borrows a value that was given to be moved, which then stays whole unless it is sent.
template <class T, class Given>
class Sending {
 public:
  Sending(xtc_channel_t* channel, Given&& item)
      : channel_(channel), item_(std::forward<Given>(item)) {}

  xtc_case_t describe() noexcept { return xtc_on_send(channel_, std::addressof(item_)); }
  static bool finish(int code) { return check_open(code); }

 private:
  xtc_channel_t* channel_;
  std::conditional_t<std::is_same_v<Given, T> && !std::is_trivially_copyable_v<T>, T&&, T> item_;
};

}  // namespace detail

// A timeout throws Error(XTC_E_AGAIN), and takes nothing. T may be move-only; its move constructor
// must not throw or wait.
template <class T>
class Channel {
 public:
  // With a capacity of 0, a send waits for a receive.
  explicit Channel(std::size_t capacity = 0) {
    xtc_item_type_t type{sizeof(T), alignof(T), nullptr, nullptr};
    if constexpr (!std::is_trivially_copyable_v<T>) {
      type.move = [](void* to, void* from) noexcept {
        ::new (to) T(std::move(*static_cast<T*>(from)));
      };
      type.destroy = [](void* item) noexcept { std::destroy_at(static_cast<T*>(item)); };
    }
    detail::check(xtc_channel_init_with(&channel_, &type, capacity));
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { detail::require_no_waiters(xtc_channel_fini(channel_), "a channel"); }

  // False once it is closed. An item that is not sent is not moved from.
  bool send(T&& item, Timeout timeout = forever) {
    return detail::check_open(xtc_channel_send(channel_, std::addressof(item), timeout.ns()));
  }
  bool send(const T& item, Timeout timeout = forever) { return send(T(item), timeout); }

  // False if it is full, too.
  bool try_send(T&& item) { return xtc_channel_send(channel_, std::addressof(item), 0) == XTC_OK; }
  bool try_send(const T& item) { return try_send(T(item)); }

  // Empty once it is closed and drained.
  std::optional<T> receive(Timeout timeout = forever) {
    detail::Receiving<T> receiving(channel_);
    return receiving.finish(xtc_channel_receive(channel_, receiving.room(), timeout.ns()));
  }

  // Empty if it holds nothing now, too.
  std::optional<T> try_receive() {
    detail::Receiving<T> receiving(channel_);
    const int code = xtc_channel_receive(channel_, receiving.room(), 0);
    return receiving.finish(code == XTC_E_AGAIN ? XTC_E_CLOSED : code);
  }

  void close() noexcept { xtc_channel_close(channel_); }

  xtc_channel_t* native() const noexcept { return channel_; }

 private:
  xtc_channel_t* channel_ = nullptr;
};

namespace co {

template <class T, class Given = T>
auto send(Channel<T>& channel, Given&& item, Timeout timeout = forever) {
  return detail::Waiting<detail::Sending<T, Given>>(timeout, channel.native(),
                                                    std::forward<Given>(item));
}

template <class T>
auto receive(Channel<T>& channel, Timeout timeout = forever) {
  return detail::Waiting<detail::Receiving<T>>(timeout, channel.native());
}

}  // namespace co
}  // namespace xtc
