// A check is a promise and the code that tests it. It has a process to itself, and passes by
// returning.
//
//   CHECK("loop/sleep", "A sleep is never short", .per_poller = true) {
//     REQUIRE_GE(slept, asked);
//   }
#pragma once

#include <vector>

#include "harness/guest/verdict.hpp"

namespace xtc::guest {

// protocol::CheckInfo explains the options. Give them in this order.
struct Check {
  void (*body)();
  const char* name;
  const char* promise;
  const char* depends_on = "";
  bool per_poller = false;
  bool native_only = false;
  bool slow = false;
  // Why it does not apply to this target or shape; null if it does.
  const char* (*why_not)() = []() -> const char* { return nullptr; };
};

bool add_check(const Check& check) noexcept;
const std::vector<Check>& checks();

}  // namespace xtc::guest

#define XTC_GUEST_CHECK(function, check_name, check_promise, ...)                                \
  static void function();                                                                        \
  [[maybe_unused]] static const bool XTC_GUEST_JOIN(function, _added) = ::xtc::guest::add_check( \
      {.body = (function), .name = (check_name), .promise = (check_promise), __VA_ARGS__});      \
  static void function()

#define CHECK(...) XTC_GUEST_CHECK(XTC_GUEST_JOIN(check_, __COUNTER__), __VA_ARGS__)
