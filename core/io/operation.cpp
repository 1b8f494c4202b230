#include "core/io/operation.hpp"

#include <utility>

#include "core/system/network.hpp"

namespace xtc::core {
namespace {

constexpr int64_t nap_ns = 1'000'000;
constexpr size_t largest_address = 256;

}  // namespace

Operation::Operation(xtc_io_request_t* request) : request_(*request) {
  request_.done = 0;
  request_.new_fd = -1;
  request_.new_socket = nullptr;
}

Operation::~Operation() {
  if (owns_file_) network::discard(file_.fd);
}

bool Operation::is_valid() const {
  if (request_.op == XTC_IO_OP_DIAL) return request_.socket == nullptr;
  if (request_.socket == nullptr && request_.fd < 0) return false;
  switch (request_.op) {
    // With no room, it could only answer as at the end of the file.
    case XTC_IO_OP_READ: return request_.buffer != nullptr && request_.size != 0;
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
  return request_.op == XTC_IO_OP_DIAL ? XTC_OK : find_descriptor(request_.fd, file_);
}

// The incarnation knows of xtc_close; a plain close shows only in the file that has the number now.
[[gnu::noinline]] bool Operation::is_another_file() const {
  return system::identity(file_.fd) != identity_;
}

int Operation::attempt(bool will_wait) {
  int result = file_.state == nullptr ? locate() : XTC_OK;
  if (result != XTC_OK) return result;
  if (request_.op == XTC_IO_OP_DIAL) {
    result = dial();
  } else {
    const DescriptorPin pin(*file_.state, file_.incarnation);
    if (!pin || (has_waited_ && !is_prepared_ && is_another_file()))
      return system::failure_with(EBADF);
    result = perform(will_wait);
  }
  must_nap_ = result == system::try_later;
  return result == XTC_E_AGAIN || must_nap_ ? pending : result;
}

int Operation::enlist() {
  if (!std::exchange(has_waited_, true) && !is_prepared_) identity_ = system::identity(file_.fd);
  if (!must_nap_) return watch(file_, interest());
  waiter->describe(WaitKind::descriptor, static_cast<std::uintptr_t>(file_.fd), true);
  waiter->retry_by(now() + nap_ns);
  return pending;
}

uint32_t Operation::interest() const {
  const xtc_io_op_t op = request_.op;
  const bool reads = op == XTC_IO_OP_READ || op == XTC_IO_OP_ACCEPT || op == XTC_IO_OP_READABLE;
  return reads ? io_readable : io_writable;
}

int Operation::perform(bool will_wait) {
  switch (request_.op) {
    case XTC_IO_OP_READ: return read(will_wait);
    case XTC_IO_OP_WRITE: return write();
    case XTC_IO_OP_ACCEPT: return accept();
    case XTC_IO_OP_CONNECT: return connect();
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

[[gnu::noinline]] int Operation::dial() {
  int result = XTC_OK;
  if (owns_file_) {
    result = system::finish_connect(file_.fd);
  } else {
    int number = -1;
    result = network::start_dialing(static_cast<const char*>(request_.data), request_.port, number);
    if (result != XTC_OK && result != XTC_E_AGAIN) return result;
    owns_file_ = is_prepared_ = true;
    if (const int found = find_descriptor(number, file_); found != XTC_OK) return found;
  }
  if (result == XTC_OK) result = adopt_socket(file_.fd, true, request_.new_socket);
  if (result == XTC_OK) owns_file_ = false;
  return result;
}

}  // namespace xtc::core
