#include "harness/guest/build_traits.hpp"
#include "harness/guest/by_hand.hpp"
#include "harness/guest/serve.hpp"
#include "harness/guest/system/system.hpp"

int main(int argc, char** argv) {
  // A sanitizer's own report of a crash says more.
  if (!xtc::guest::sanitized) xtc::guest::report_crashes();
  int status = 0;
  if (argc > 1) {
    status = xtc::guest::run_by_hand({argv + 1, argv + argc});
  } else {
    xtc::guest::serve_host();
  }
  xtc::guest::end_service();
  return status;
}
