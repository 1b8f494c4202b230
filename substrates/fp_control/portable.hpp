// For an architecture without a port: the C library's whole floating-point environment.
#pragma once

#include <cfenv>

namespace xtc::substrates {

struct FpControl {
  std::fenv_t environment;

  static FpControl current() {
    FpControl now;
    std::fegetenv(&now.environment);
    return now;
  }

  void install() const { std::fesetenv(&environment); }
};

}  // namespace xtc::substrates
