// Memory with a canary on each side, which shows a write outside it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/guest/abi/probe.hpp"

namespace xtc::guest::abi {

class Fenced {
 public:
  static constexpr std::size_t fence_size = 4096;

  // The memory begins `skew` bytes past a 4 KiB boundary.
  Fenced(std::size_t size, std::uint32_t filling, std::size_t skew = 0);
  ~Fenced();
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;

  Word begin() const { return begin_; }
  Word end() const { return end_; }
  void* data() const { return &at<char>(begin_); }
  bool is_within_fences(Word address) const {
    return address >= begin_ - fence_size && address < end_ + fence_size;
  }

  // Where the nearest damage is: "8 bytes past the end".
  std::optional<std::string> breach() const;

 private:
  Word mapping_;
  std::size_t mapping_size_;
  Word begin_;
  Word end_;
};

}  // namespace xtc::guest::abi
