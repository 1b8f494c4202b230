// Hosts and paths as arguments, and errors that name them.
#pragma once

#include <xtc/error.hpp>

#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace xtc::detail {

// A C string, which may be null, a std::string, a string_view or a std::filesystem::path.
class Name {
 public:
  Name(const char* text) : text_(text != nullptr ? text : ""), is_null_(text == nullptr) {}
  template <std::convertible_to<std::string_view> Text>
    requires(!std::convertible_to<Text, const char*>)
  Name(const Text& text) : text_(std::string_view(text)) {
    if (text_.find('\0') != std::string::npos)
      throw Error(XTC_E_INVAL, "a host or a path cannot contain a null character");
  }
  template <class Path>
    requires requires(const Path& path) { path.generic_string(); }
  Name(const Path& path) : Name(path.string()) {}

  const char* c_str() const noexcept { return is_null_ ? nullptr : text_.c_str(); }

 private:
  std::string text_;
  bool is_null_ = false;
};

// An Error whose text is its own.
class XTC_API NamedError : public Error {
 public:
  NamedError(const Error& error, const std::string& text) : Error(error), text_(text) {}
  const char* what() const noexcept override { return text_.what(); }

 private:
  std::runtime_error text_;  // which, unlike a string, is copied without throwing
};

inline constexpr int no_port = -1;

inline const char* cause_of(int code, const char* invalid_argument) noexcept {
  if (code == XTC_E_INVAL) return invalid_argument;
  if (code == XTC_E_AGAIN) return "timed out";
  if (code != XTC_E_NOHOST) return nullptr;
  if (errno == ENOENT) return "no such host";
  return errno == EAGAIN ? "the name server gave no answer" : "the name could not be looked up";
}

// Throws "cannot VERB NAME port PORT: CAUSE".
inline void check_on(int code, const char* verb, const Name& name, int port,
                     const char* invalid_argument) {
  if (code >= 0) return;
  const Error error(code, cause_of(code, invalid_argument));
  std::string text = "cannot ";
  text.append(verb).append(" ");
  text.append(name.c_str() != nullptr ? name.c_str() : port != no_port ? "127.0.0.1" : "null");
  if (port != no_port) text.append(" port ").append(std::to_string(port));
  throw NamedError(error, text.append(": ").append(error.what()));
}

}  // namespace xtc::detail
