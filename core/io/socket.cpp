#include "core/io/socket.hpp"

#include <mutex>
#include <new>
#include <utility>

#include "core/base/immortal.hpp"
#include "core/memory/handle_pool.hpp"
#include "core/scheduler/loop.hpp"

namespace xtc::core {
namespace {

constexpr size_t spare_sockets = 256;

// Sockets move between loops, so their handles belong to the process. Finding one takes no lock.
struct SocketHandles {
  struct Entry {
    Socket* socket() { return std::launder(reinterpret_cast<Socket*>(storage)); }

    uint32_t index;
    alignas(Socket) std::byte storage[sizeof(Socket)];
  };
  using Pool = HandlePool<Entry, Slot>;

  std::mutex lock;
  Inbox owner;  // Only its address is used.
  Pool pool;
};

SocketHandles& socket_handles() { return immortal<SocketHandles>(); }

SocketHandles::Entry* entry_of(const xtc_socket_t* handle) {
  return SocketHandles::Pool::find(handle_from(handle), socket_handles().owner);
}

}  // namespace

int Socket::create(int fd, bool is_stream, xtc_socket_t*& out) {
  SocketHandles& handles = socket_handles();
  const std::lock_guard lock(handles.lock);
  SocketHandles::Entry* entry = handles.pool.create(handles.owner);
  if (entry == nullptr) return XTC_E_NOMEM;
  new (entry->storage) Socket(fd, is_stream);
  out = to_opaque<xtc_socket_t>(SocketHandles::Pool::handle_of(*entry));
  return XTC_OK;
}

Socket* Socket::find(const xtc_socket_t* handle) {
  SocketHandles::Entry* entry = entry_of(handle);
  return entry != nullptr ? entry->socket() : nullptr;
}

int Socket::close(xtc_socket_t* handle) {
  SocketHandles::Entry& entry = *entry_of(handle);
  const int fd = entry.socket()->stream_.fd;
  entry.socket()->~Socket();
  {
    const std::lock_guard lock(socket_handles().lock);
    SocketHandles::Pool& pool = socket_handles().pool;
    pool.destroy(entry);
    if (pool.demand().surplus() > spare_sockets + pool.demand().now()) pool.shrink(spare_sockets);
  }
  return system::close_descriptor(fd);
}

int Socket::bind(Loop* loop) {
  return loop != nullptr && lease_.reactor == &loop->reactor() ? XTC_OK : move_to(loop);
}

[[gnu::noinline]] int Socket::move_to(Loop* loop) {
  if (lease_.reactor != nullptr) {
    // A loop that is idle belongs to whoever holds its inbox's mutex.
    std::unique_lock lock(home_->mutex, std::defer_lock);
    if (current_loop() == nullptr || home_ != &current_loop()->inbox()) {
      lock.lock();
      if (home_->running) return XTC_E_INVAL;
    }
    lease_.reactor->forget(stream_.fd);
  }
  if (loop == nullptr) return XTC_OK;
  home_ = &loop->inbox();
  return loop->reactor().own(stream_.fd, lease_);
}

// To be sure that nothing has arrived, the socket has to be taken back from the courier.
bool Socket::courier_has_more_to_come(bool will_wait) {
  if (!stream_.filling || stream_.has_news()) return false;
  if (!will_wait) lease_.reactor->courier()->stop_filling(stream_);
  return will_wait;
}

int Socket::read(std::span<std::byte> into, size_t& count, bool will_wait) {
  if (courier_has_more_to_come(will_wait)) return XTC_E_AGAIN;
  if (!stream_.received.empty()) {
    count = stream_.received.take(into);
    return XTC_OK;
  }
  // Running out of memory left a gap in the stream, so that error never clears.
  if (stream_.error == ENOMEM) return system::failure_with(ENOMEM);
  if (stream_.error != 0) return system::failure_with(std::exchange(stream_.error, 0));
  // After a short read the next would most likely fail. The poller knows better, for free.
  if (std::exchange(stream_.drained, false) && will_wait) return XTC_E_AGAIN;

  const int status = system::read_some(descriptor(), into, count);
  note_transfer(status);
  if (status == XTC_OK) {
    stream_.drained = is_stream_ && count != 0 && count < into.size();
    stream_.bulk = count >= Stream::bulk_size;
  }
  return status;
}

int Socket::check_readable(bool will_wait) {
  if (courier_has_more_to_come(will_wait)) return XTC_E_AGAIN;
  stream_.drained = false;
  return stream_.has_news() ? XTC_OK : system::block_until_ready(stream_.fd, io_readable, 0);
}

int Socket::write(std::span<const std::byte> bytes, size_t& count) {
  finish_sending();
  const int status = system::write_some(descriptor(), bytes, count);
  note_transfer(status);
  return status;
}

// The courier is for connected streams, and a transfer that does not fail shows that this is one.
void Socket::note_transfer(int status) {
  if (is_stream_ && status != XTC_E_IO) lease_.stream = &stream_;
}

bool Socket::post(Parcel& parcel) {
  Courier* courier = lease_.reactor != nullptr ? lease_.reactor->courier() : nullptr;
  if (courier == nullptr || lease_.stream == nullptr) return false;
  finish_sending();
  return courier->post(stream_, parcel);
}

void Socket::finish_sending() {
  if (stream_.parcel != nullptr) lease_.reactor->courier()->flush();
}

}  // namespace xtc::core
