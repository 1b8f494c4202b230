// What the whole process knows of each descriptor, so that any thread may close one that others
// use.
//
// A number's incarnation changes whenever it is closed, adopted or released through the library,
// and is odd meanwhile. Whoever makes a system call on the number pins it first, and a close waits
// for the pins. So nobody reads the next file to have that number.
#pragma once

#include <atomic>
#include <cstdint>

namespace xtc::core {

struct DescriptorState {
  static constexpr unsigned number_bits = sizeof(void*) == 8 ? 26 : 20;

  // Null if the library has not met the number or its neighbours.
  static DescriptorState* find(int fd);
  // XTC_E_IO for a wild number, or XTC_E_NOMEM.
  static int find_or_add(int fd, DescriptorState*& out);

  // Waits out a change that is under way.
  std::uint32_t settled_incarnation() const;

  // Ends `current` and waits for its pins. False if somebody else has ended it.
  bool begin_change(std::uint32_t current);
  void end_change() { ++incarnation; }

  std::atomic<std::uint32_t> incarnation;
  std::atomic<std::uint32_t> pins;
  std::atomic<std::uint32_t> watchers;  // a bit for each reactor that may be watching it
  std::atomic<bool> is_owned;           // as an xtc_socket_t, so nobody closes it unannounced
  std::atomic<bool> is_stream;
  std::atomic<bool> is_drained;  // the last read was short, so the next would most likely fail
};

class DescriptorPin {
 public:
  DescriptorPin(DescriptorState& state, std::uint32_t incarnation) : state_(state) {
    ++state.pins;
    holds_ = state.incarnation == incarnation;
  }
  DescriptorPin(const DescriptorPin&) = delete;
  DescriptorPin& operator=(const DescriptorPin&) = delete;
  ~DescriptorPin() { state_.pins.fetch_sub(1, std::memory_order_release); }

  // False if that incarnation is over.
  explicit operator bool() const { return holds_; }

 private:
  DescriptorState& state_;
  bool holds_;
};

}  // namespace xtc::core
