#include "harness/guest/verdict.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "harness/guest/session.hpp"

namespace xtc::guest {
namespace {

bool is_among(const protocol::Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

void fail(std::string_view message, const std::vector<std::string>& lost) {
  abandon({protocol::Status::fail, std::string(message), lost});
}

void skip(std::string_view reason) { abandon({protocol::Status::skip, std::string(reason)}); }

void warn(std::string_view message) {
  std::string& warnings = session().warnings;
  if (!warnings.empty()) warnings += "; ";
  warnings += message;
}

void stage(std::string_view text) { session().send(protocol::Stage{std::string(text)}); }

void expect_death(const std::vector<std::string>& texts) {
  session().expects_death = true;
  session().send(protocol::ExpectDeath{texts});
}

const std::string& poller() { return session().poller; }

bool emulated() { return session().emulated; }

bool waived(std::string_view check) { return is_among(session().waivers, check); }

bool ignored_register(std::string_view name) { return is_among(session().ignored_registers, name); }

std::string text(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::string result(static_cast<std::size_t>(std::vsnprintf(nullptr, 0, format, arguments)), '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(result.data(), result.size() + 1, format, arguments);
  va_end(arguments);
  return result;
}

namespace detail {

void unmet(const char* where, const char* condition) {
  fail(text("expected %s (%s)", condition, where));
}

void unmet(const char* where, const char* condition, long long left, long long right) {
  fail(text("expected %s, but they are %lld and %lld (%s)", condition, left, right, where));
}

void unmet(const char* where, const char* condition, std::string_view left,
           std::string_view right) {
  fail(text("expected %s, but they are \"%s\" and \"%s\" (%s)", condition,
            std::string(left).c_str(), std::string(right).c_str(), where));
}

}  // namespace detail
}  // namespace xtc::guest
