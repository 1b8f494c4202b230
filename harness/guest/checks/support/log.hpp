// What happened, in order, as words with spaces between.
#pragma once

#include <string>
#include <string_view>

namespace xtc::guest {

class Log {
 public:
  void operator()(std::string_view word);
  void operator()(std::string_view word, long long number);
  operator std::string_view() const { return words_; }

 private:
  std::string words_;
};

}  // namespace xtc::guest
