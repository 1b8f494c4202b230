#include "harness/guest/checks/support/log.hpp"

namespace xtc::guest {

void Log::operator()(std::string_view word) {
  if (!words_.empty()) words_ += ' ';
  words_ += word;
}

void Log::operator()(std::string_view word, long long number) {
  (*this)(word);
  words_ += std::to_string(number);
}

}  // namespace xtc::guest
