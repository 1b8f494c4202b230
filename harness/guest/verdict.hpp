// How a check or a workload says that something is wrong. Nothing here throws, so all of it works
// on any stack and any thread, and under a switch that breaks unwinding.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace xtc::guest {

// These two report and end the process at once. `lost` names registers.
[[noreturn]] void fail(std::string_view message, const std::vector<std::string>& lost = {});
[[noreturn]] void skip(std::string_view reason);

// The check goes on, and ends as `warn` unless it fails.
void warn(std::string_view message);

// Says what comes next, for the message of a crash or a hang.
void stage(std::string_view text);

// From here the check passes only by dying with each of `texts` on standard error.
void expect_death(const std::vector<std::string>& texts);

// What the host asked for. XTC_POLLER is already set to poller(), which may be empty.
const std::string& poller();
bool emulated();
bool waived(std::string_view check);
// True of a register whose loss must not end the check, so that it can find what else is wrong.
bool ignored_register(std::string_view name);

// printf into a string.
#ifdef __MINGW32__
[[gnu::format(gnu_printf, 1, 2)]]
#else
[[gnu::format(printf, 1, 2)]]
#endif
std::string text(const char* format, ...);

namespace detail {

[[noreturn]] void unmet(const char* where, const char* condition);
[[noreturn]] void unmet(const char* where, const char* condition, long long left, long long right);
[[noreturn]] void unmet(const char* where, const char* condition, std::string_view left,
                        std::string_view right);

template <class T>
auto comparable(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string_view(value);
  } else {
    static_assert(std::is_integral_v<T> || std::is_enum_v<T>, "use REQUIRE for this type");
    return static_cast<long long>(value);
  }
}

}  // namespace detail
}  // namespace xtc::guest

#define XTC_GUEST_QUOTE_(x) #x
#define XTC_GUEST_QUOTE(x) XTC_GUEST_QUOTE_(x)
#define XTC_GUEST_JOIN_(a, b) a##b
#define XTC_GUEST_JOIN(a, b) XTC_GUEST_JOIN_(a, b)
#define XTC_GUEST_HERE __FILE_NAME__ ":" XTC_GUEST_QUOTE(__LINE__)

#define REQUIRE(...) \
  ((__VA_ARGS__) ? void() : ::xtc::guest::detail::unmet(XTC_GUEST_HERE, #__VA_ARGS__))

#define XTC_GUEST_COMPARE(left, op, right, condition)                       \
  do {                                                                      \
    const auto& xtc_left = (left);                                          \
    const auto& xtc_right = (right);                                        \
    const auto xtc_a = ::xtc::guest::detail::comparable(xtc_left);          \
    const auto xtc_b = ::xtc::guest::detail::comparable(xtc_right);         \
    if (!(xtc_a op xtc_b)) [[unlikely]]                                     \
      ::xtc::guest::detail::unmet(XTC_GUEST_HERE, condition, xtc_a, xtc_b); \
  } while (false)

// For integers and strings: the failure shows both values.
#define REQUIRE_EQ(left, right) XTC_GUEST_COMPARE(left, ==, right, #left " == " #right)
#define REQUIRE_GE(left, right) XTC_GUEST_COMPARE(left, >=, right, #left " >= " #right)
#define REQUIRE_LT(left, right) XTC_GUEST_COMPARE(left, <, right, #left " < " #right)
#define REQUIRE_OK(call) XTC_GUEST_COMPARE(call, ==, 0, #call " == XTC_OK")
