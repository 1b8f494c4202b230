#include "core/io/operation.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "core/system/network.hpp"

namespace xtc::core {
namespace {

constexpr size_t largest_address = 256;

// What is left of a gathering write.
class Parts {
 public:
  Parts(const void* parts, size_t count)
      : parts_(static_cast<const std::byte*>(parts)), count_(count) {}

  bool empty() const { return index_ == count_; }
  bool are_valid() const {
    for (size_t index = 0; index < count_; ++index) {
      if (at(index).data == nullptr && at(index).size != 0) return false;
    }
    return true;
  }

  void skip(size_t bytes) {
    for (offset_ += bytes; !empty() && offset_ >= at(index_).size; ++index_)
      offset_ -= at(index_).size;
  }

  std::span<const xtc_bytes_t> next(std::span<xtc_bytes_t> room, size_t most_bytes) const {
    size_t used = 0;
    for (; used < room.size() && index_ + used < count_ && most_bytes != 0; ++used) {
      const xtc_bytes_t part = at(index_ + used);
      const size_t sent = used == 0 ? offset_ : 0;
      room[used] = {static_cast<const std::byte*>(part.data) + sent,
                    std::min(part.size - sent, most_bytes)};
      most_bytes -= room[used].size;
    }
    return room.first(used);
  }

 private:
  // A copy, since the array may be of xtc::Bytes, which only has the same layout.
  xtc_bytes_t at(size_t index) const {
    xtc_bytes_t part;
    std::memcpy(&part, parts_ + index * sizeof part, sizeof part);
    return part;
  }

  const std::byte* parts_;
  size_t count_;
  size_t index_ = 0;
  size_t offset_ = 0;
};

}  // namespace

Operation::Operation(xtc_io_request_t* request) : request_(*request) {
  request_.done = 0;
  request_.new_fd = -1;
  request_.new_socket = nullptr;
}

bool Operation::is_valid() const {
  if (request_.socket == nullptr && (request_.fd < 0 || request_.op >= XTC_IO_OP_PEEK))
    return false;
  switch (request_.op) {
    // With no room, it could only answer as at the end of the file.
    case XTC_IO_OP_PEEK:
    case XTC_IO_OP_RECEIVE_FROM:
    case XTC_IO_OP_READ: return request_.buffer != nullptr && request_.size != 0;
    case XTC_IO_OP_SEND_TO:
      if (request_.address == nullptr || request_.address->size > sizeof request_.address->storage)
        return false;
      [[fallthrough]];
    case XTC_IO_OP_WRITE_PARTS:
    case XTC_IO_OP_WRITE: return request_.data != nullptr || request_.size == 0;
    case XTC_IO_OP_CONNECT: return request_.data != nullptr && request_.size <= largest_address;
    case XTC_IO_OP_ACCEPT:
    case XTC_IO_OP_READABLE:
    case XTC_IO_OP_WRITABLE: return true;
    default: return false;
  }
}

int Operation::locate() {
  if (!is_valid()) return XTC_E_INVAL;
  is_prepared_ = request_.socket != nullptr;
  if (is_prepared_) return find_socket(request_.socket, file_) ? XTC_OK : XTC_E_INVAL;
  const bool means_socket = request_.op == XTC_IO_OP_ACCEPT || request_.op == XTC_IO_OP_CONNECT;
  if (!means_socket && system::is_ambiguous(request_.fd)) return XTC_E_INVAL;
  return find_descriptor(request_.fd, file_);
}

// The incarnation knows of xtc_close; a plain close shows only in the file that has the number now.
[[gnu::noinline]] bool Operation::is_another_file() const {
  return system::identity(file_.fd) != identity_;
}

int Operation::attempt(bool will_wait) {
  int result = file_.state == nullptr ? locate() : XTC_OK;
  if (result != XTC_OK) return result;
  const DescriptorPin pin(*file_.state, file_.incarnation);
  if (!pin || (has_waited_ && !is_prepared_ && is_another_file()))
    return system::failure_with(EBADF);
  result = perform(will_wait);
  must_nap_ = result == system::try_later;
  return result == XTC_E_AGAIN || must_nap_ ? pending : result;
}

int Operation::enlist() {
  if (!std::exchange(has_waited_, true) && !is_prepared_) identity_ = system::identity(file_.fd);
  if (must_nap_ || (!is_prepared_ && !system::is_watchable(file_.fd))) return nap(file_.fd);
  return watch(file_, interest());
}

uint32_t Operation::interest() const {
  const xtc_io_op_t op = request_.op;
  const bool reads = op == XTC_IO_OP_READ || op == XTC_IO_OP_ACCEPT || op == XTC_IO_OP_READABLE ||
                     op == XTC_IO_OP_PEEK || op == XTC_IO_OP_RECEIVE_FROM;
  return reads ? io_readable : io_writable;
}

int Operation::perform(bool will_wait) {
  switch (request_.op) {
    case XTC_IO_OP_READ: return read(will_wait);
    case XTC_IO_OP_WRITE: return write();
    case XTC_IO_OP_ACCEPT: return accept();
    case XTC_IO_OP_CONNECT: return connect();
    case XTC_IO_OP_WRITE_PARTS: return write_parts();
    case XTC_IO_OP_PEEK:
    case XTC_IO_OP_SEND_TO:
    case XTC_IO_OP_RECEIVE_FROM: return transfer_message();
    default: return system::block_until_ready(file_.fd, interest(), 0);
  }
}

int Operation::read(bool will_wait) {
  constexpr auto relaxed = std::memory_order_relaxed;
  DescriptorState& state = *file_.state;
  // A loop's poller knows better than a read that would most likely fail, and for free.
  const bool has_hint = is_prepared_ && waiter->loop() != nullptr && state.is_stream.load(relaxed);
  if (has_hint && will_wait && !has_waited_ && state.is_drained.load(relaxed)) return XTC_E_AGAIN;
  const std::span into(static_cast<std::byte*>(request_.buffer), request_.size);
  const int result = system::read_some(descriptor(), into, request_.done);
  if (has_hint) state.is_drained.store(request_.done != 0 && request_.done < into.size(), relaxed);
  return result;
}

int Operation::write() {
  const std::span bytes(static_cast<const std::byte*>(request_.data), request_.size);
  // Even an empty write is made, since it is a datagram.
  do {
    size_t count = 0;
    const auto rest = bytes.subspan(request_.done);
    if (const int result = system::write_some(descriptor(), rest, count); result != XTC_OK)
      return result;
    if (count == 0 && !rest.empty()) return system::failure_with(ENOSPC);
    request_.done += count;
  } while (request_.done < bytes.size());
  return XTC_OK;
}

[[gnu::noinline]] int Operation::accept() {
  int client = -1;
  int result = system::accept_one(descriptor(), client);
  if (result != XTC_OK) return result;
  if (!is_prepared_) {
    request_.new_fd = client;
    return XTC_OK;
  }
  result = adopt_socket(client, file_.state->is_stream, request_.new_socket);
  if (result != XTC_OK) network::discard(client);
  return result;
}

[[gnu::noinline]] int Operation::connect() {
  if (is_connecting_) return system::finish_connect(file_.fd);
  const auto* address = static_cast<const sockaddr*>(request_.data);
  const int result = system::start_connect(descriptor(), address, request_.size);
  is_connecting_ = result == XTC_E_AGAIN;
  return result;
}

[[gnu::noinline]] int Operation::write_parts() {
  const bool is_stream = file_.state->is_stream;
  if (!is_stream && request_.size > system::most_parts) return XTC_E_RANGE;
  Parts parts(request_.data, request_.size);
  if (!parts.are_valid()) return XTC_E_INVAL;
  parts.skip(request_.done);
  do {
    std::array<xtc_bytes_t, system::most_parts> room;
    size_t count = 0;
    const auto batch = parts.next(room, is_stream ? system::largest_send : SIZE_MAX);
    const int result = system::send_message(file_.fd, batch, nullptr, count);
    if (result != XTC_OK) return result;
    request_.done += count;
    parts.skip(count);
  } while (!parts.empty());
  return XTC_OK;
}

[[gnu::noinline]] int Operation::transfer_message() {
  const std::span into(static_cast<std::byte*>(request_.buffer), request_.size);
  if (request_.op == XTC_IO_OP_PEEK) return system::peek(file_.fd, into, request_.done);
  if (file_.state->is_stream) return XTC_E_INVAL;
  if (request_.op == XTC_IO_OP_RECEIVE_FROM) {
    xtc_address_t unwanted;
    xtc_address_t& from = request_.address != nullptr ? *request_.address : unwanted;
    return system::receive_message(file_.fd, into, from, request_.done);
  }
  const xtc_bytes_t whole{request_.data, request_.size};
  return system::send_message(file_.fd, {&whole, 1}, request_.address, request_.done);
}

}  // namespace xtc::core
