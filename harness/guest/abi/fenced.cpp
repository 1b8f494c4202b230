#include "harness/guest/abi/fenced.hpp"

#include <cstring>

#include "harness/guest/abi/patterns.hpp"
#include "harness/guest/abi/system/system.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {
namespace {

constexpr unsigned char canary = 0xc5;

// Room beyond the fences, so that a context which starts inside one can still be played.
constexpr std::size_t margin = 4 * Fenced::fence_size;

}  // namespace

Fenced::Fenced(std::size_t size, std::uint32_t filling, std::size_t skew)
    : mapping_(map_memory(size + skew + 2 * margin)),
      mapping_size_(size + skew + 2 * margin),
      begin_(mapping_ + margin + skew),
      end_(begin_ + size) {
  if (filling != 0) fill(begin_, end_, filling);
  std::memset(&at<char>(begin_ - fence_size), canary, fence_size);
  std::memset(&at<char>(end_), canary, fence_size);
}

Fenced::~Fenced() { unmap_memory(mapping_, mapping_size_); }

std::optional<std::string> Fenced::breach() const {
  for (unsigned distance = 0; distance < fence_size; ++distance) {
    if (at<unsigned char>(end_ + distance) != canary) {
      return text("%u bytes past the end", distance);
    }
    if (at<unsigned char>(begin_ - 1 - distance) != canary) {
      return text("%u bytes before the start", distance + 1);
    }
  }
  return std::nullopt;
}

}  // namespace xtc::guest::abi
