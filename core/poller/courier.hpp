// Completion-based transfers for owned stream sockets, which a back end may offer beside readiness.
//
// A wait that is abandoned cannot lose a byte or leave the kernel holding a dead buffer. What
// arrives goes to a queue that belongs to the socket, not to a reader; and a send never waits in
// the kernel, so it can always be settled on the spot.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace xtc::core {

// Bytes that have left the kernel and not yet reached a reader.
class Received {
 public:
  size_t size() const { return bytes_.size() - taken_; }
  bool empty() const { return size() == 0; }

  // May throw std::bad_alloc.
  void append(std::span<const std::byte> bytes) {
    bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<ptrdiff_t>(taken_));
    taken_ = 0;
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }

  size_t take(std::span<std::byte> into) {
    const size_t count = std::min(into.size(), size());
    std::copy_n(bytes_.data() + taken_, count, into.data());
    taken_ += count;
    if (empty()) *this = Received();  // An idle connection holds no memory.
    return count;
  }

 private:
  std::vector<std::byte> bytes_;
  size_t taken_ = 0;
};

// One attempt to send without blocking, made together with all the others at the next wait.
struct Parcel {
  std::span<const std::byte> bytes;
  int result = 0;  // Once settled: how many went, or minus an errno.
};

// What a socket shares with the courier.
struct Stream {
  // A reader that gets this much at once is better served by the kernel, straight into its buffer.
  static constexpr size_t bulk_size = 2048;

  bool has_news() const { return !received.empty() || error != 0; }

  int fd = -1;
  Received received;
  int error = 0;             // An errno to report after what has been received.
  bool filling = false;      // The courier is receiving, so nobody else may.
  bool stopping = false;     // It has been told to stop.
  bool bulk = false;         // The last read was large.
  bool drained = false;      // The kernel probably has nothing more, so wait before trying.
  Parcel* parcel = nullptr;  // The send that is not yet settled.
};

// Progress is reported through Poller::Listener::on_transfer.
class Courier {
 public:
  // Sees that `received` is being filled. False if the caller should wait for readiness instead.
  virtual bool fill(Stream& stream) = 0;
  // Returns once the kernel has let go of the socket, and all that it took is in `received`.
  virtual void stop_filling(Stream& stream) = 0;
  // False if the caller should send by itself. The stream must have no parcel, and this one and
  // its bytes must live until it is settled.
  virtual bool post(Stream& stream, Parcel& parcel) = 0;
  // Settles every parcel now.
  virtual void flush() = 0;

 protected:
  ~Courier() = default;
};

}  // namespace xtc::core
