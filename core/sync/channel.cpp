// Channels: a circular buffer, and those who wait at either end. Whoever finds the other side
// waiting does its half too, so an item is moved once and nobody who is woken can be disappointed.
#include <xtc_sync.h>

#include <bit>
#include <cstring>
#include <new>

#include "core/base/copy.hpp"
#include "core/base/lifetime.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/queue.hpp"
#include "core/scheduler/wait/selection.hpp"

using namespace xtc::core;

struct xtc_channel {
  // Each is XTC_OK, XTC_E_CLOSED or Wait::pending.
  int try_send(void* item);
  int try_receive(void* out);

  // Whether a push, or a pop, is all that there is to do.
  [[gnu::always_inline]] bool is_plainly_ready(bool is_send) const {
    return is_small && (is_send ? count != capacity && receivers.empty() && !is_closed
                                : count != 0 && senders.empty());
  }

  [[gnu::always_inline]] void move_item(void* to, void* from) const {
    if (is_small) [[likely]] {
      copy_small(to, from, type.size);
    } else if (type.move == nullptr) {
      std::memcpy(to, from, type.size);
    } else {
      type.move(to, from);
    }
  }
  [[gnu::always_inline]] std::byte* advance(std::byte*& position) const {
    std::byte* const item = position;
    position = __builtin_expect(item + type.size == end, false) ? begin : item + type.size;
    return item;
  }
  [[gnu::always_inline]] void push(void* item) {
    ++count;
    move_item(advance(tail), item);
  }
  [[gnu::always_inline]] void pop(void* out) {
    --count;
    std::byte* const item = advance(head);
    if (out != nullptr) move_item(out, item);
    if (!is_small && type.destroy != nullptr) [[unlikely]] {
      type.destroy(item);
    }
  }

  BiasedLock guard;
  List<Wait> senders;
  List<Wait> receivers;
  std::size_t count = 0;
  std::byte* head = nullptr;
  std::byte* tail = nullptr;

  bool is_closed = false;
  bool is_small = false;  // its items suit copy_small, and need no move or destroy
  std::size_t capacity = 0;
  std::byte* begin = nullptr;
  std::byte* end = nullptr;
  xtc_item_type_t type{};
};

namespace {

template <bool is_send>
class ChannelWait final : public QueuedWait<ChannelWait<is_send>> {
 public:
  static constexpr bool attempts_alone = true;

  [[gnu::always_inline]] ChannelWait(xtc_channel* channel, void* its_item)
      : item(its_item), channel_(*channel) {
    this->hands_over = true;
  }

  [[gnu::always_inline]] int attempt(bool /*will_wait*/) override {
    return is_send ? channel_.try_send(item) : channel_.try_receive(item);
  }

  bool needs_a_waiting_partner() const { return channel_.capacity == 0; }
  BiasedLock& lock() const { return channel_.guard; }
  List<Wait>& waits() const { return is_send ? channel_.senders : channel_.receivers; }
  bool is_ready() const {
    return channel_.is_closed ||
           (is_send ? channel_.count < channel_.capacity : channel_.count != 0) ||
           WaitQueue(is_send ? channel_.receivers : channel_.senders).has_claimable(this->waiter);
  }
  void describe() {
    this->waiter->describe(is_send ? WaitKind::channel_send : WaitKind::channel_receive,
                           reinterpret_cast<std::uintptr_t>(&channel_), true);
  }

  void* const item;

 private:
  xtc_channel& channel_;
};

using SendWait = ChannelWait<true>;
using TakeWait = ChannelWait<false>;

[[gnu::always_inline]] inline Wait* claim_first(List<Wait>& waits) {
  if (waits.empty()) [[likely]] {
    return nullptr;
  }
  return WaitQueue(waits).claim_first();
}

std::align_val_t alignment_of(const xtc_item_type_t& type) {
  return std::align_val_t{std::max<std::size_t>(type.alignment, 64)};
}

}  // namespace

[[gnu::always_inline]] inline int xtc_channel::try_send(void* item) {
  WakeList wakes;
  const SourceGuard held(guard);
  if (is_closed) return XTC_E_CLOSED;
  if (auto* receiver = static_cast<TakeWait*>(claim_first(receivers))) {
    move_item(receiver->item, item);
    wakes.add(*receiver, XTC_OK);
    return XTC_OK;
  }
  if (count == capacity) [[unlikely]] {
    return Wait::pending;
  }
  push(item);
  return XTC_OK;
}

[[gnu::always_inline]] inline int xtc_channel::try_receive(void* out) {
  WakeList wakes;
  const SourceGuard held(guard);
  const bool was_buffered = count != 0;
  if (was_buffered) [[likely]] {
    pop(out);
  }
  if (auto* sender = static_cast<SendWait*>(claim_first(senders))) {
    was_buffered ? push(sender->item) : move_item(out, sender->item);
    wakes.add(*sender, XTC_OK);
    return XTC_OK;
  }
  if (was_buffered) return XTC_OK;
  return is_closed ? XTC_E_CLOSED : Wait::pending;
}

namespace {

template <bool is_send>
[[gnu::noinline, gnu::flatten]] int transfer_in_general(xtc_channel* channel, void* item,
                                                        std::int64_t timeout) {
  const auto attempt = [&]() __attribute__((always_inline)) {
    return is_send ? channel->try_send(item) : channel->try_receive(item);
  };
  return try_or_wait<ChannelWait<is_send>>(timeout, attempt, channel, item);
}

// Most items of a buffered channel wake nobody, and come from the loop that its lock favours.
template <bool is_send>
[[gnu::always_inline]] inline int transfer(xtc_channel* channel, void* item, std::int64_t timeout) {
  if (channel == nullptr || item == nullptr) [[unlikely]] {
    return XTC_E_INVAL;
  }
  const auto use_buffer = [&]() __attribute__((always_inline)) {
    if (!channel->is_plainly_ready(is_send) || !may_try_first()) [[unlikely]] {
      return false;
    }
    is_send ? channel->push(item) : channel->pop(item);
    return true;
  };
  if (channel->guard.if_favoured(current_loop(), use_buffer)) [[likely]] {
    return XTC_OK;
  }
  return transfer_in_general<is_send>(channel, item, timeout);
}

}  // namespace

int xtc_channel_init(xtc_channel_t** out, size_t item_size, size_t capacity) {
  const xtc_item_type_t type{item_size, 1, nullptr, nullptr};
  return xtc_channel_init_with(out, &type, capacity);
}

int xtc_channel_init_with(xtc_channel_t** out, const xtc_item_type_t* type, size_t capacity) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  if (type == nullptr || type->size == 0 || !std::has_single_bit(type->alignment) ||
      type->size % type->alignment != 0) {
    return XTC_E_INVAL;
  }
  const auto alignment = static_cast<std::size_t>(alignment_of(*type));
  const std::size_t header = (sizeof(xtc_channel) + alignment - 1) / alignment * alignment;
  if (capacity > (PTRDIFF_MAX - header - alignment) / type->size) return XTC_E_RANGE;
  void* memory = ::operator new(header + capacity * type->size, alignment_of(*type), std::nothrow);
  if (memory == nullptr) return XTC_E_NOMEM;

  auto* channel = *out = new (memory) xtc_channel;
  channel->type = *type;
  channel->is_small =
      type->move == nullptr && type->destroy == nullptr && is_small_copy(type->size);
  channel->capacity = capacity;
  channel->begin = channel->head = channel->tail = static_cast<std::byte*>(memory) + header;
  channel->end = channel->begin + capacity * type->size;
  return XTC_OK;
}

int xtc_channel_fini(xtc_channel_t* channel) {
  if (channel == nullptr) return XTC_E_INVAL;
  if (!vacate(channel->guard, channel->senders) || !vacate(channel->guard, channel->receivers))
    return XTC_E_INVAL;
  if (is_exiting_midway) return XTC_OK;  // other threads may be using it still
  while (channel->type.destroy != nullptr && channel->count != 0) channel->pop(nullptr);
  ::operator delete(channel, alignment_of(channel->type));
  return XTC_OK;
}

int xtc_channel_send(xtc_channel_t* channel, const void* item, int64_t timeout) {
  // Only a type's own `move` changes the item.
  return transfer<true>(channel, const_cast<void*>(item), timeout);
}

int xtc_channel_receive(xtc_channel_t* channel, void* out, int64_t timeout) {
  return transfer<false>(channel, out, timeout);
}

int xtc_channel_close(xtc_channel_t* channel) {
  if (channel == nullptr) return XTC_E_INVAL;
  WakeList wakes;
  const SourceGuard held(channel->guard);
  channel->is_closed = true;
  WaitQueue(channel->senders).end_all(wakes, XTC_E_CLOSED);
  WaitQueue(channel->receivers).end_all(wakes, XTC_E_CLOSED);
  return XTC_OK;
}

xtc_case_t xtc_on_send(xtc_channel_t* channel, const void* item) {
  if (channel == nullptr || item == nullptr) return {};
  return make_case<SendWait>(channel, const_cast<void*>(item));
}

xtc_case_t xtc_on_receive(xtc_channel_t* channel, void* out) {
  return channel != nullptr && out != nullptr ? make_case<TakeWait>(channel, out) : xtc_case_t{};
}
