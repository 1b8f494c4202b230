// One xtc_io_request_t on its way to an end: try, wait, try again.
//
// Bytes move only inside attempt(), straight to or from the caller's buffer. So the library never
// holds a byte, and an operation that is abandoned has lost nothing and lent nothing.
#pragma once

#include <xtc_io.h>

#include "core/io/descriptor_wait.hpp"
#include "core/system/system.hpp"

namespace xtc::core {

class Operation final : public DescriptorWait {
 public:
  // Clears the request's results.
  explicit Operation(xtc_io_request_t* request);

  int attempt(bool will_wait) override;
  int enlist() override;

 private:
  bool is_valid() const;
  int locate();
  bool is_another_file() const;
  system::Descriptor descriptor() const { return {file_.fd, is_prepared_}; }
  std::uint32_t interest() const;

  int perform(bool will_wait);
  int read(bool will_wait);
  int write();
  int accept();
  int connect();
  int write_parts();
  int transfer_message();

  xtc_io_request_t& request_;
  OpenFile file_;
  std::uint64_t identity_ = 0;  // of a raw descriptor's file, when the first wait began
  bool is_prepared_ = false;
  bool has_waited_ = false;
  bool is_connecting_ = false;
  bool must_nap_ = false;  // nothing will say when to try again
};

}  // namespace xtc::core
