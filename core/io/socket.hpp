// An owned socket. Since nobody else can close it, it stays registered with its loop's poller, and
// on io_uring its transfers go through the courier.
#pragma once

#include <xtc_io.h>

#include <span>

#include "core/io/forecast.hpp"
#include "core/poller/courier.hpp"
#include "core/reactor/reactor.hpp"
#include "core/system/system.hpp"

namespace xtc::core {

class Inbox;
class Loop;

class Socket {
 public:
  // Takes over a prepared socket, unless it fails.
  static int create(int fd, bool is_stream, xtc_socket_t*& out);
  // Null if the handle is stale.
  static Socket* find(const xtc_socket_t* handle);
  // Closes and frees a socket that is not bound.
  static int close(xtc_socket_t* handle);

  Socket(int fd, bool is_stream) : is_stream_(is_stream) { stream_.fd = fd; }

  system::Descriptor descriptor() const { return {stream_.fd, true}; }
  bool is_stream() const { return is_stream_; }

  // Moves it to `loop`, or with null to none. XTC_E_INVAL while another loop has it and is running.
  int bind(Loop* loop);

  // As system::read_some. If the caller `will_wait`, it may say XTC_E_AGAIN without looking.
  int read(std::span<std::byte> into, size_t& count, bool will_wait);
  Forecast& forecast() { return forecast_; }
  int check_readable(bool will_wait);
  int write(std::span<const std::byte> bytes, size_t& count);

  // Hands a send to the courier. False if the caller must write instead.
  bool post(Parcel& parcel);
  bool is_sending(const Parcel& parcel) const { return stream_.parcel == &parcel; }
  // Settles any parcel, so that what follows cannot overtake it.
  void finish_sending();

 private:
  int move_to(Loop* loop);
  bool courier_has_more_to_come(bool will_wait);
  void note_transfer(int status);

  Stream stream_;
  Lease lease_;
  Forecast forecast_;
  Inbox* home_ = nullptr;  // Of the loop that has the lease.
  bool is_stream_;
};

}  // namespace xtc::core
