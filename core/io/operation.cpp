#include "core/io/operation.hpp"

#include <utility>

#include "core/system/network.hpp"

namespace xtc::core {
namespace {

// A descriptor that is always ready would keep its fiber running for ever, so after this many
// operations in a row without a wait, the next lets the loop poll first.
constexpr unsigned operations_per_turn = 64;
constinit thread_local unsigned operations_without_wait = 0;

// Sends are left to the courier only if so many tasks are ready to add to the batch.
constexpr size_t smallest_batch = 3;

constexpr int64_t nap_ns = 1'000'000;
constexpr size_t largest_address = 256;

}  // namespace

bool Operation::is_valid(xtc_io_request_t& request) {
  request.done = 0;
  request.new_fd = -1;
  request.new_socket = nullptr;
  if (request.op == XTC_IO_OP_DIAL) return request.socket == nullptr;
  if (request.socket == nullptr && request.fd < 0) return false;
  switch (request.op) {
    case XTC_IO_OP_READ: return request.buffer != nullptr || request.size == 0;
    case XTC_IO_OP_WRITE: return request.data != nullptr || request.size == 0;
    case XTC_IO_OP_CONNECT: return request.data != nullptr && request.size <= largest_address;
    case XTC_IO_OP_ACCEPT:
    case XTC_IO_OP_READABLE:
    case XTC_IO_OP_WRITABLE: return true;
    default: return false;
  }
}

Operation::~Operation() {
  if (wait_.linked()) loop_->reactor().disarm(wait_);
  if (Socket* socket = parcel_ ? Socket::find(request_.socket) : nullptr) {
    if (socket->is_sending(*parcel_)) socket->finish_sending();
    request_.done += static_cast<size_t>(std::max(parcel_->result, 0));
  }
  if (dialed_ >= 0) network::discard(dialed_);
}

int Operation::advance() {
  if (wait_.linked()) loop_->reactor().disarm(wait_);
  nap_until_ = never;
  int status = locate();
  if (status != XTC_OK) {
    // A close sends the parcel first, and that may have been all.
    const bool all_sent = parcel_ && collect_parcel() == XTC_OK && request_.done == request_.size;
    return all_sent ? XTC_OK : status;
  }

  const bool will_wait = request_.timeout_ns != 0 && (deadline_ == never || now() < deadline_);
  const bool counts = will_wait && task_ != nullptr && !has_waited_;
  if (counts && ++operations_without_wait > operations_per_turn) return begin_wait(true);
  status = attempt(will_wait);
  if (std::exchange(guessing_, false)) socket_->forecast().record(status != XTC_E_AGAIN);
  if (status != XTC_E_AGAIN && status != system::try_later) return status;
  if (!will_wait) return XTC_E_AGAIN;
  if (status == system::try_later) nap_until_ = now() + nap_ns;
  guessing_ = counts && expects_bytes_by_next_turn();
  return begin_wait(guessing_);
}

// If so, the socket has been taken off the poller.
bool Operation::expects_bytes_by_next_turn() {
  return request_.op == XTC_IO_OP_READ && socket_ != nullptr && socket_->is_stream() &&
         socket_->forecast().expects_bytes() && loop_->reactor().stop_watching(fd());
}

uint32_t Operation::interest() const {
  if (nap_until_ != never) return 0;
  const xtc_io_op_t op = request_.op;
  const bool reads = op == XTC_IO_OP_READ || op == XTC_IO_OP_ACCEPT || op == XTC_IO_OP_READABLE;
  return reads ? io_readable : io_writable;
}

int Operation::locate() {
  if (request_.op == XTC_IO_OP_DIAL) return XTC_OK;
  if (request_.socket == nullptr) {
    descriptor_ = {request_.fd, false};
    return has_been_closed() ? system::failure_with(EBADF) : XTC_OK;
  }
  socket_ = Socket::find(request_.socket);
  if (socket_ == nullptr) return has_waited_ ? system::failure_with(EBADF) : XTC_E_INVAL;
  descriptor_ = socket_->descriptor();
  return socket_->bind(loop_);
}

// The reactor knows of xtc_close; a plain close shows only in the file that has the number now.
[[gnu::noinline]] bool Operation::has_been_closed() const {
  if (!has_waited_) return false;
  return (loop_ != nullptr && loop_->reactor().incarnation(fd()) != incarnation_) ||
         system::identity(fd()) != identity_;
}

int Operation::begin_wait(bool for_turn_only) {
  if (!std::exchange(has_waited_, true)) {
    if (request_.timeout_ns > 0) deadline_ = finite_deadline_after(request_.timeout_ns);
    if (!descriptor_.prepared && request_.op != XTC_IO_OP_DIAL) {
      identity_ = system::identity(fd());
      if (loop_ != nullptr) incarnation_ = loop_->reactor().incarnation(fd());
    }
  }
  if (nap_until_ != never) nap_until_ = std::min(nap_until_, deadline_);
  if (loop_ == nullptr || interest() == 0) return still_pending;

  operations_without_wait = 0;
  wait_.fd = fd();
  wait_.interest = interest();
  wait_.owner = this;
  wait_.ready = [](FdWait& wait) { static_cast<Operation*>(wait.owner)->wake(); };
  if (for_turn_only) {
    loop_->reactor().arm_for_next_poll(wait_);
    return still_pending;
  }
  const int status = loop_->reactor().arm(wait_);
  return status == XTC_OK ? still_pending : status;
}

int Operation::attempt(bool will_wait) {
  switch (request_.op) {
    case XTC_IO_OP_READ: return read(will_wait);
    case XTC_IO_OP_WRITE: return write(will_wait);
    case XTC_IO_OP_ACCEPT: return accept();
    case XTC_IO_OP_CONNECT: return connect();
    case XTC_IO_OP_DIAL: return dial();
    default:
      if (socket_ != nullptr && interest() == io_readable)
        return socket_->check_readable(will_wait);
      return system::block_until_ready(fd(), interest(), 0);
  }
}

int Operation::read(bool will_wait) {
  if (request_.size == 0) return XTC_OK;
  const std::span into(static_cast<std::byte*>(request_.buffer), request_.size);
  return socket_ != nullptr ? socket_->read(into, request_.done, will_wait && task_ != nullptr)
                            : system::read_some(descriptor_, into, request_.done);
}

int Operation::write(bool will_wait) {
  const std::span bytes(static_cast<const std::byte*>(request_.data), request_.size);
  if (!std::exchange(started_, true) && will_wait && socket_ != nullptr && loop_ != nullptr &&
      loop_->ready.size() >= smallest_batch) {
    if (socket_->post(parcel_.emplace(Parcel{bytes}))) return XTC_E_AGAIN;
    parcel_.reset();
  }
  if (socket_ != nullptr && parcel_) {
    if (socket_->is_sending(*parcel_)) {
      if (will_wait) return XTC_E_AGAIN;
      socket_->finish_sending();
    }
    const int status = collect_parcel();
    if (status != XTC_OK || request_.done == bytes.size()) return status;
  }
  // Even an empty write is made, since it is a datagram.
  do {
    size_t count = 0;
    const auto rest = bytes.subspan(request_.done);
    const int status = socket_ != nullptr ? socket_->write(rest, count)
                                          : system::write_some(descriptor_, rest, count);
    if (status != XTC_OK) return status;
    if (count == 0 && !rest.empty()) return system::failure_with(ENOSPC);
    request_.done += count;
  } while (request_.done < bytes.size());
  return XTC_OK;
}

int Operation::collect_parcel() {
  const int result = std::exchange(parcel_, std::nullopt)->result;
  if (result < 0 && result != -EAGAIN) return system::failure_with(-result);
  request_.done += static_cast<size_t>(std::max(result, 0));
  return XTC_OK;
}

[[gnu::noinline]] int Operation::accept() {
  int client = -1;
  int status = system::accept_one(descriptor_, client);
  if (status != XTC_OK) return status;
  if (socket_ == nullptr) {
    request_.new_fd = client;
    return XTC_OK;
  }
  status = Socket::create(client, socket_->is_stream(), request_.new_socket);
  if (status != XTC_OK) network::discard(client);
  return status;
}

[[gnu::noinline]] int Operation::connect() {
  if (started_) return system::finish_connect(fd());
  const auto* address = static_cast<const sockaddr*>(request_.data);
  const int status = system::start_connect(descriptor_, address, request_.size);
  started_ = status == XTC_E_AGAIN;
  return status;
}

[[gnu::noinline]] int Operation::dial() {
  int status = XTC_OK;
  if (std::exchange(started_, true)) {
    status = system::finish_connect(dialed_);
  } else {
    int fd = -1;
    status = network::start_dialing(static_cast<const char*>(request_.data), request_.port, fd);
    if (status == XTC_OK || status == XTC_E_AGAIN) descriptor_ = {dialed_ = fd, true};
  }
  if (status == XTC_OK) status = Socket::create(dialed_, true, request_.new_socket);
  if (status == XTC_OK) dialed_ = -1;
  return status;
}

}  // namespace xtc::core
