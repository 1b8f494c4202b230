#include "core/io/socket.hpp"

#include <mutex>

#include "core/scheduler/loop.hpp"
#include "core/system/system.hpp"

namespace xtc::core {
namespace {

// Low numbers are reused most, so they leave more of a 32-bit handle to the incarnation. Bit 0 says
// which layout it is, and keeps a handle from being null.
constexpr unsigned low_number_bits = 10;

unsigned number_bits(bool is_low) {
  return is_low ? low_number_bits : DescriptorState::number_bits;
}

std::uintptr_t handle_bits(int fd, std::uint32_t incarnation) {
  const bool is_low = fd < 1 << low_number_bits;
  return (std::uintptr_t{incarnation / 2} << number_bits(is_low) | static_cast<unsigned>(fd)) << 1 |
         is_low;
}

void stop_watching(Inbox& inbox, int fd) {
  if (current_loop() != nullptr && &current_loop()->inbox() == &inbox) {
    Reactor& reactor = current_loop()->events.reactor();
    reactor.before_close(fd);
    return reactor.forget(fd);
  }
  const std::lock_guard lock(inbox);
  if (inbox.loop == nullptr || inbox.is_inherited) return;
  Reactor& reactor = inbox.loop->events.reactor();
  reactor.before_close(fd);
  if (!inbox.is_running) return reactor.forget(fd);
  const auto forget = [](Loop& loop, std::uintptr_t number) {
    loop.events.reactor().forget_if_closed(static_cast<int>(number));
  };
  inbox.post(Request{forget, static_cast<std::uintptr_t>(fd)});
}

// Between begin_change and end_change.
void stop_all_watching(int fd, DescriptorState& state) {
  const std::uint32_t watchers = state.watchers.exchange(0);
  if (watchers == 0) return;
  for (Inbox* inbox = Inbox::first(); inbox != nullptr; inbox = inbox->next()) {
    if ((inbox->watcher_bit() & watchers) != 0) stop_watching(*inbox, fd);
  }
}

}  // namespace

int find_descriptor(int fd, OpenFile& out) {
  out.fd = fd;
  const int status = DescriptorState::find_or_add(fd, out.state);
  if (status == XTC_OK) out.incarnation = out.state->settled_incarnation();
  return status;
}

bool find_socket(const xtc_socket_t* handle, OpenFile& out) {
  const auto bits = reinterpret_cast<std::uintptr_t>(handle);
  out.fd = static_cast<int>(bits >> 1 & ((1U << number_bits((bits & 1) != 0)) - 1));
  out.state = DescriptorState::find(out.fd);
  if (out.state == nullptr) return false;
  out.incarnation = out.state->incarnation;
  return out.incarnation % 2 == 0 && out.state->is_owned &&
         handle_bits(out.fd, out.incarnation) == bits;
}

int adopt_socket(int fd, bool is_stream, xtc_socket_t*& out) {
  OpenFile file;
  do {
    if (const int status = find_descriptor(fd, file); status != XTC_OK) return status;
  } while (!file.state->begin_change(file.incarnation));
  stop_all_watching(fd, *file.state);
  file.state->is_owned.store(true, std::memory_order_relaxed);
  file.state->is_stream.store(is_stream, std::memory_order_relaxed);
  file.state->is_drained.store(false, std::memory_order_relaxed);
  file.state->end_change();
  out = reinterpret_cast<xtc_socket_t*>(handle_bits(fd, file.incarnation + 2));
  return XTC_OK;
}

bool give_up(const OpenFile& file, Disposal disposal, int& status) {
  if (!file.state->begin_change(file.incarnation)) return false;
  stop_all_watching(file.fd, *file.state);
  file.state->is_owned.store(false, std::memory_order_relaxed);
  status = disposal == Disposal::close ? system::close_descriptor(file.fd) : XTC_OK;
  file.state->end_change();
  return true;
}

}  // namespace xtc::core
