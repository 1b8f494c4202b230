// The requests that make a socket and connect it: to a host's addresses in turn, or to a path.
#pragma once

#include <xtc_io.h>

namespace xtc::core {

inline bool is_dial(const xtc_io_request_t& request) {
  return request.op == XTC_IO_OP_DIAL || request.op == XTC_IO_OP_DIAL_UNIX;
}

int dial(xtc_io_request_t& request);
xtc_case_t dial_case(xtc_io_request_t& request);

}  // namespace xtc::core
