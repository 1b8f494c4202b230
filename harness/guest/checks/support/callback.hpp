// Lets a check hand lambdas to the C API, and makes sure that each of them runs to its end.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "harness/guest/verdict.hpp"

namespace xtc::guest {

// Calls a function when its scope ends, also by unwinding.
template <class F>
struct OnExit {
  F function;
  ~OnExit() { function(); }
};
template <class F>
OnExit(F) -> OnExit<F>;

// A copy of the bytes that lasts as long as the process.
void* stash(const void* bytes, std::size_t size);

// A lambda as a C function and its argument.
template <class Result, class F>
struct Callback {
  static_assert(std::is_trivially_destructible_v<F>);
  explicit Callback(const F& function) : argument(stash(&function, sizeof function)) {}

  static Result call(void* self) {
    F& function = *static_cast<F*>(self);
    if constexpr (std::is_void_v<decltype(function())>) {
      function();
      return Result();
    } else {
      return static_cast<Result>(function());
    }
  }

  void* argument;
};

// Bodies that have been spawned and have not returned.
extern std::atomic<int> unfinished_bodies;

template <class F>
auto must_return(F body) {
  ++unfinished_bodies;
  return [body]() mutable {
    std::intptr_t result = 0;
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
    } else {
      result = body();
    }
    --unfinished_bodies;
    return result;
  };
}

template <class F>
auto must_not_return(F body) {
  return [body]() mutable {
    body();
    fail("a fiber ran on past the point where it should have been ended");
  };
}

}  // namespace xtc::guest
