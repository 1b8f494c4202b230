// How the C++ API reports failure and takes time.
#pragma once

#if __cplusplus < 202002L
#error "libxtc's C++ API needs C++20: compile with -std=c++20"
#endif

#include <xtc.h>
#include <xtc_inspect.h>

#include <cerrno>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

namespace xtc {

// A failed call. `code` is one of XTC_E_*; with XTC_E_IO, `os_error` is the errno.
class XTC_API Error : public std::exception {
 public:
  // `cause` is static text that says more than the code does.
  explicit Error(int code, const char* cause = nullptr) noexcept
      : code_(code), os_error_(code == XTC_E_IO ? errno : 0), cause_(cause) {}

  int code() const noexcept { return code_; }
  int os_error() const noexcept { return os_error_; }
  const char* what() const noexcept override {
    if (cause_ != nullptr) return cause_;
    return os_error_ != 0 ? std::strerror(os_error_) : xtc_strerror(code_);
  }

 private:
  int code_;
  int os_error_;
  const char* cause_;
};

// XTC_E_DEADLK, with who waits for whom in what(). Its arguments are xtc_explain_deadlock's.
class XTC_API DeadlockError : public Error {
 public:
  DeadlockError(xtc_loop_t* loop, xtc_task_t* task) noexcept : Error(XTC_E_DEADLK) {
    if (xtc_explain_deadlock(loop, task, text_, sizeof text_) != XTC_OK) text_[0] = '\0';
  }
  const char* what() const noexcept override { return text_[0] != '\0' ? text_ : Error::what(); }

 private:
  char text_[1536];
};

// What unwinds a cancelled fiber. It is no std::exception, so that ordinary handlers let it pass.
// If `catch (...)` swallows it, the next wait throws it again.
struct XTC_API Cancelled{};

// Any std::chrono duration, rounded up to nanoseconds. One that has run out is zero.
class Duration {
 public:
  template <class Rep, class Period>
  constexpr Duration(std::chrono::duration<Rep, Period> duration) {
    // Compared as floating point, since hours::max() overflows any conversion to nanoseconds.
    const double ns = std::chrono::duration<double, std::nano>(duration).count();
    if (ns >= static_cast<double>(longest)) {
      ns_ = longest;
    } else if (ns > 0) {
      ns_ = std::chrono::ceil<std::chrono::nanoseconds>(duration).count();
    }
  }

  constexpr std::int64_t ns() const noexcept { return ns_; }

 private:
  static constexpr std::int64_t longest = INT64_MAX / 2;  // 146 years; safe to add to the clock
  std::int64_t ns_ = 0;
};

// How long a wait may last; `forever` by default.
class Timeout {
 public:
  constexpr Timeout() = default;
  template <std::convertible_to<Duration> D>
  constexpr Timeout(D duration) : ns_(Duration(duration).ns()) {}

  constexpr std::int64_t ns() const noexcept { return ns_; }

 private:
  std::int64_t ns_ = -1;
};

inline constexpr Timeout forever;

namespace detail {

// All share one exception. Without memory each new one would come from the C++ runtime's small
// reserve, and it aborts once the failed tasks have kept all of that.
[[noreturn, gnu::cold]] inline void throw_out_of_memory() {
  alignas(std::exception_ptr) static std::byte room[sizeof(std::exception_ptr)];
  static const std::exception_ptr* const shared =
      new (room) std::exception_ptr(std::make_exception_ptr(
          Error(XTC_E_NOMEM, "out of memory, or at a limit on mappings or fibers")));
  std::rethrow_exception(*shared);
}

inline void check(int code) {
  if (code < 0) [[unlikely]] {
    if (code == XTC_E_NOMEM) throw_out_of_memory();
    throw Error(code);
  }
}

// For calls where XTC_E_INVAL has one cause.
inline void check(int code, const char* invalid_argument) {
  if (code == XTC_E_INVAL) throw Error(code, invalid_argument);
  check(code);
}

// For a run of `loop`, or of the executor that it is part of.
inline void check_run(int code, xtc_loop_t* loop) {
  if (code == XTC_E_DEADLK) throw DeadlockError(loop, nullptr);
  check(code,
        "it cannot be run here: it is running already, is part of an executor, has fibers that "
        "started on another thread, or is from before a fork");
}

inline void check_spawn(int code) {
  check(code,
        "it cannot be spawned: outside a loop use a Loop's or an Executor's spawn; a stack is at "
        "least 16 KiB; and a forked child needs a loop of its own");
}

// For calls where XTC_E_AGAIN is an answer, not a failure.
inline bool check_in_time(int code) {
  if (code == XTC_E_AGAIN) return false;
  check(code);
  return true;
}

// The same two for a call that may wait, and whose arguments are right.
inline void check_wait(int code) {
  check(code,
        "it cannot wait here: a stackless fiber must co_await the call in xtc::co, a timer's "
        "callback may only try, and a thread cannot run a loop whose fibers started on another");
}
inline bool check_wait_in_time(int code) {
  if (code == XTC_E_AGAIN) return false;
  check_wait(code);
  return true;
}

// For a destructor, which has no better way to say so.
inline void require_no_waiters(int code, const char* object) noexcept {
  if (code == XTC_OK) [[likely]] {
    return;
  }
  std::fprintf(stderr, "xtc: %s was destroyed while it has waiters\n", object);
  std::abort();
}

}  // namespace detail
}  // namespace xtc
