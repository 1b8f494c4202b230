// Transfers on io_uring: one multishot receive per socket, into buffers that are copied to its
// queue and handed straight back; and all the sends of one turn of the loop in one system call.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/poller/courier.hpp"
#include "core/poller/io_uring/ring.hpp"
#include "core/poller/poller.hpp"

namespace xtc::core::uring {

class RingCourier final : public Courier {
 public:
  RingCourier(Ring& ring, Poller::Listener& listener);
  ~RingCourier();

  bool fill(Stream& stream) override;
  void stop_filling(Stream& stream) override;
  bool post(Stream& stream, Parcel& parcel) override;
  void flush() override;

  bool has_parcels() const { return posted_count_ != 0; }
  void on_received(const Completion& completion);
  void on_sent(const Completion& completion);
  void on_replaced();

 private:
  struct Buffers;

  bool provide_buffers();
  void hand_back(uint16_t buffer);
  void keep(Stream& stream, const Completion& completion);
  void ask_to_stop(Stream& stream);
  void end_filling(Stream& stream, uint32_t events);
  void settle(size_t position, int result);

  Ring& ring_;
  Poller::Listener& listener_;
  std::unique_ptr<Buffers> buffers_;
  enum class Provision { not_yet, done, refused } provision_ = Provision::not_yet;
  std::vector<Stream*> filling_;                     // By descriptor.
  std::array<Stream*, Ring::entries / 2> posted_{};  // Null once settled.
  size_t posted_count_ = 0;
  size_t unsettled_ = 0;
};

}  // namespace xtc::core::uring
