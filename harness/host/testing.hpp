// What the host's tests share.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <string>

#include "harness/utility/error.hpp"

namespace xtc::host {

// "2: the message" for the CommandError that `work` throws, or "no error".
inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
    return "no error";
  } catch (const CommandError& error) {
    return std::to_string(static_cast<int>(error.exit())) + ": " + error.what();
  }
}

// The text with a few bytes changed, dropped or copied from elsewhere in it.
inline std::string mutated(std::string text, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % 24;
    switch (random() % 3) {
      case 0: text[at] = static_cast<char>(random()); break;
      case 1: text.erase(at, length); break;
      default: text.insert(random() % text.size(), text.substr(at, length));
    }
  }
  return text;
}

}  // namespace xtc::host
