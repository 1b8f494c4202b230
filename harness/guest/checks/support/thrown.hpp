// What a call of the C++ API throws.
#pragma once

#include <xtc/error.hpp>

namespace xtc::guest {

// The code of the xtc::Error that `call` throws, or XTC_OK.
int error_of(auto call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return XTC_OK;
}

// The int that `call` throws, or 0.
int thrown_by(auto call) {
  try {
    call();
  } catch (int value) {
    return value;
  }
  return 0;
}

}  // namespace xtc::guest
