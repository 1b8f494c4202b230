#include "core/base/exceptions.hpp"

#include <xtc/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>

// Every Itanium runtime exports this, but only libstdc++'s <cxxabi.h> declares it.
namespace __cxxabiv1 {
struct __cxa_eh_globals;
extern "C" __cxa_eh_globals* __cxa_get_globals() noexcept;
}  // namespace __cxxabiv1

namespace xtc::core {

ExceptionState& ExceptionState::of_this_thread() {
  return *reinterpret_cast<ExceptionState*>(__cxxabiv1::__cxa_get_globals());
}

void die(const char* cause) noexcept {
  std::fprintf(stderr, "xtc: %s\n", cause);
  std::abort();
}

void report_exception(const char* where) noexcept {
  try {
    throw;
  } catch (const Cancelled&) {
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "xtc: an exception left %s: %s\n", where, exception.what());
  } catch (...) {
    std::fprintf(stderr, "xtc: an exception left %s\n", where);
  }
}

}  // namespace xtc::core
