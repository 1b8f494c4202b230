#include "core/poller/io_uring/courier.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <new>
#include <utility>

#include "xtc.h"

namespace xtc::core::uring {
namespace {

constexpr uint16_t buffer_count = 256;
constexpr uint16_t buffer_group = 0;
// Back-pressure: past this, bytes stay in the kernel, where they hold the sender back.
constexpr size_t received_limit = size_t{16} * 1024;
// Beside copying this much, a system call of its own costs little.
constexpr size_t largest_parcel = size_t{16} * 1024;

}  // namespace

struct RingCourier::Buffers {
  // The kernel wants the list on a page boundary, and pages are 64 KiB at most.
  alignas(65536) std::array<io_uring_buf, buffer_count> list;
  // The extra cache line keeps the buffers' first bytes out of each other's cache sets.
  std::array<std::array<std::byte, Stream::bulk_size + 64>, buffer_count> bytes;
  uint16_t tail;
};

RingCourier::RingCourier(Ring& ring, Poller::Listener& listener)
    : ring_(ring), listener_(listener) {}

RingCourier::~RingCourier() = default;

bool RingCourier::fill(Stream& stream) {
  ring_.claim();
  if (stream.filling) return true;
  try {
    if (stream.bulk || !provide_buffers()) return false;
    if (static_cast<size_t>(stream.fd) >= filling_.size()) filling_.resize(stream.fd + size_t{1});
  } catch (const std::bad_alloc&) {
    return false;
  }
  filling_[stream.fd] = &stream;
  stream.filling = true;
  ring_.submit({Label::receive, stream.fd}, [&](io_uring_sqe* sqe) {
    io_uring_prep_recv_multishot(sqe, stream.fd, nullptr, 0, 0);
    sqe->flags |= IOSQE_BUFFER_SELECT;
    sqe->buf_group = buffer_group;
  });
  return true;
}

void RingCourier::stop_filling(Stream& stream) {
  ring_.claim();
  ask_to_stop(stream);
  ring_.pump_while([&] { return stream.filling; });
}

bool RingCourier::post(Stream& stream, Parcel& parcel) {
  if (parcel.bytes.size() > largest_parcel) return false;
  if (posted_count_ == posted_.size()) flush();
  ring_.claim();
  stream.parcel = &parcel;
  posted_[posted_count_++] = &stream;
  ++unsettled_;
  return true;
}

void RingCourier::flush() {
  ring_.claim();
  for (uint32_t position = 0; position < posted_count_; ++position) {
    const Stream& stream = *posted_[position];
    ring_.submit({Label::send, stream.fd, position}, [&](io_uring_sqe* sqe) {
      const std::span bytes = stream.parcel->bytes;
      io_uring_prep_send(sqe, stream.fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    });
  }
  // The kernel does as much deferred work as we expect completions, so asking for them all lets the
  // replies come in a batch as large.
  while (unsettled_ != 0 && ring_.pump(-1, static_cast<unsigned>(unsettled_)) == XTC_OK) {
  }
}

void RingCourier::on_sent(const Completion& completion) {
  settle(completion.label.serial, completion.result);
}

void RingCourier::on_received(const Completion& completion) {
  Stream& stream = *filling_[completion.label.fd];
  const int result = completion.result;
  if ((completion.flags & IORING_CQE_F_BUFFER) != 0) keep(stream, completion);
  // The kernel reports a socket's error once, so it is kept for the reader. End of file and a lack
  // of buffers need no keeping: the reader's own call finds what there is.
  if (result < 0 && result != -ENOBUFS && result != -ECANCELED) stream.error = -result;

  if (completion.is_last()) {
    end_filling(stream, result == 0 || stream.error != 0 ? io_read_ended : io_readable);
    return;
  }
  if (stream.bulk || stream.received.size() >= received_limit) ask_to_stop(stream);
  listener_.on_transfer(stream.fd, io_readable);
}

void RingCourier::on_replaced() {
  provision_ = Provision::not_yet;
  for (Stream* stream : filling_) {
    if (stream != nullptr) end_filling(*stream, io_readable);
  }
  for (size_t position = 0; position < posted_count_; ++position) {
    if (posted_[position] != nullptr) settle(position, -EAGAIN);
  }
}

bool RingCourier::provide_buffers() {
  if (provision_ != Provision::not_yet) return provision_ == Provision::done;
  if (!buffers_) buffers_ = std::make_unique_for_overwrite<Buffers>();
  buffers_->list = {};
  buffers_->tail = 0;
  for (uint16_t buffer = 0; buffer < buffer_count; ++buffer) hand_back(buffer);

  io_uring_buf_reg registration{};
  registration.ring_addr = reinterpret_cast<uintptr_t>(buffers_->list.data());
  registration.ring_entries = buffer_count;
  registration.bgid = buffer_group;
  io_uring* ring = ring_.native();
  const bool done = ring != nullptr && io_uring_register_buf_ring(ring, &registration, 0) == 0;
  provision_ = done ? Provision::done : Provision::refused;
  return done;
}

// io_uring_buf_ring_add does this too, but with some kernel headers its array starts eight bytes
// late in C++, where an empty struct has a size. The tail lies over the first entry's spare field.
void RingCourier::hand_back(uint16_t buffer) {
  io_uring_buf& entry = buffers_->list[buffers_->tail % buffer_count];
  entry.addr = reinterpret_cast<uintptr_t>(buffers_->bytes[buffer].data());
  entry.len = Stream::bulk_size;
  entry.bid = buffer;
  __atomic_store_n(&buffers_->list[0].resv, ++buffers_->tail, __ATOMIC_RELEASE);
}

void RingCourier::keep(Stream& stream, const Completion& completion) {
  const auto buffer = static_cast<uint16_t>(completion.flags >> IORING_CQE_BUFFER_SHIFT);
  const auto size = static_cast<size_t>(std::max(completion.result, 0));
  try {
    // After a gap, later bytes would be wrong: the reader gets the error in their place.
    if (stream.error == 0) stream.received.append(std::span(buffers_->bytes[buffer]).first(size));
  } catch (const std::bad_alloc&) {
    stream.error = ENOMEM;
  }
  if (size == Stream::bulk_size) stream.bulk = true;
  hand_back(buffer);
}

void RingCourier::ask_to_stop(Stream& stream) {
  if (!stream.filling || std::exchange(stream.stopping, true)) return;
  ring_.cancel({Label::receive, stream.fd});
}

void RingCourier::end_filling(Stream& stream, uint32_t events) {
  filling_[stream.fd] = nullptr;
  stream.filling = stream.stopping = stream.drained = false;
  listener_.on_transfer(stream.fd, events);
}

void RingCourier::settle(size_t position, int result) {
  Stream& stream = *std::exchange(posted_[position], nullptr);
  std::exchange(stream.parcel, nullptr)->result = result;
  if (--unsettled_ == 0) posted_count_ = 0;
  listener_.on_transfer(stream.fd, io_writable);
}

}  // namespace xtc::core::uring
