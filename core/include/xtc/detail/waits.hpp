// A wait as the C++ API describes it, once, for xtc::select and for stackless fibers.
//
// A case has `xtc_case_t describe()`, and `finish(status)`, which gives the wait's value or throws.
#pragma once

#include <xtc_loop.h>
#include <xtc_wait.h>
#include <xtc/error.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace xtc::detail {

// The base of everything that a stackless fiber may await. It adds
//
//   bool begin()     false if the coroutine can go straight on
//   await_resume()
struct Awaitable {};

class CasesWait : public Awaitable {
 protected:
  bool begin(const xtc_case_t* cases, std::size_t count, Timeout timeout) noexcept {
    begun_ = xtc_task_wait(cases, count, timeout.ns());
    return begun_ == XTC_TASK_PENDING;
  }
  int status(std::size_t* chosen = nullptr) const noexcept {
    return begun_ < 0 ? begun_ : xtc_task_waited(chosen);
  }

 private:
  int begun_ = XTC_TASK_DONE;
};

template <class Case>
class [[nodiscard("it does nothing unless it is awaited")]] Waiting : public CasesWait {
 public:
  template <class... Arguments>
  explicit Waiting(Timeout timeout, Arguments&&... arguments)
      : case_(std::forward<Arguments>(arguments)...), timeout_(timeout) {}

  bool begin() {
    const xtc_case_t description = case_.describe();
    return CasesWait::begin(&description, 1, timeout_);
  }
  decltype(auto) await_resume() { return case_.finish(status()); }

 private:
  Case case_;
  Timeout timeout_;
};

// A case that has nothing of its own. `check_status` says what it gives.
template <auto check_status>
class PlainCase {
 public:
  explicit PlainCase(const xtc_case_t& description) noexcept : description_(description) {}
  xtc_case_t describe() const noexcept { return description_; }
  static auto finish(int status) { return check_status(status); }

 private:
  xtc_case_t description_;
};

inline int as_is(int status) noexcept { return status; }
inline void require_ok(int status) { check(status); }

// One that gives nothing, and one that is false if the time ran out.
using PlainWait = Waiting<PlainCase<require_ok>>;
using TimedWait = Waiting<PlainCase<check_in_time>>;

// g++ 12 destroys the captures of a lambda twice if it is written inside a co_await expression.
template <class F>
constexpr void require_safe_in_co_await() {
#if !defined(__clang__) && __GNUC__ < 13
  static_assert(std::is_lvalue_reference_v<F> || std::is_trivially_destructible_v<F>,
                "g++ 12 would destroy this lambda's captures twice: capture by reference, or give "
                "the lambda a name before the co_await");
#endif
}

}  // namespace xtc::detail
