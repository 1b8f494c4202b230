// The contract of a back end: watch a descriptor, wait, and be woken from another thread.
#pragma once

#include <cstdint>
#include <memory>

namespace xtc::core {

// What a back end reports. The first two are also the interests, with their public values.
inline constexpr uint32_t io_readable = 1;
inline constexpr uint32_t io_writable = 2;
inline constexpr uint32_t io_read_ended = 4;
inline constexpr uint32_t io_write_ended = 8;
inline constexpr uint32_t io_failed = 16;

// Names one watch. The kernel may still report a watch that was replaced, even for another file
// with the same number, and the serial tells those apart.
struct Token {
  int fd = -1;
  uint32_t serial = 0;

  uint64_t packed() const { return uint64_t{serial} << 32 | static_cast<uint32_t>(fd); }
  static Token unpack(uint64_t bits) {
    return {static_cast<int>(bits & UINT32_MAX), static_cast<uint32_t>(bits >> 32)};
  }
};

struct Watch {
  Token token;
  uint32_t interest = 0;  // 0: not watched.
  // The descriptor stays open until its watch is removed. Otherwise it may be closed unannounced
  // at any time, so a back end trusts nothing that it remembers about the number.
  bool owned = false;
};

// What becomes of a watch once it has been reported.
enum class Afterwards { spent, still_watched };

class Poller {
 public:
  class Listener {
   public:
    // Comes during wait(), and may call change().
    virtual void on_event(Token token, uint32_t events, Afterwards afterwards) = 0;

   protected:
    ~Listener() = default;
  };

  // From change(): the system cannot watch this file, which never blocks.
  static constexpr int always_ready = 1;

  Poller() = default;
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;
  virtual ~Poller() = default;

  // Replaces one descriptor's watch. A condition that holds already is reported too. Returns
  // XTC_OK, always_ready or an error; removing a watch cannot fail. May throw std::bad_alloc.
  virtual int change(const Watch& from, const Watch& to) = 0;

  // Reports a batch of events, having waited at most this long for the first (negative: for
  // ever). May return early with nothing, as on a signal.
  virtual int wait(int64_t timeout_ns) = 0;

  // Ends the present or the next wait(). Safe from any thread.
  virtual void wakeup() = 0;

  // Some thread is about to close or release `fd`. A back end that needs the number to remove a
  // watch does so now. Safe from any thread.
  virtual void before_close(int /*fd*/) {}
  // In place of the `change` that removes that watch. The number may be another file's by now.
  virtual void after_close(const Watch& from, const Watch& to) { change(from, to); }
};

// Opens a back end. XTC_E_NOSYS if the system refuses it. May throw std::bad_alloc.
using OpenPoller = int(Poller::Listener& listener, std::unique_ptr<Poller>& out);

}  // namespace xtc::core
