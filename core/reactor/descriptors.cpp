#include "core/reactor/descriptors.hpp"

#include <cstddef>
#include <span>

#include "core/base/lifetime.hpp"
#include "core/base/spin_lock.hpp"
#include "core/memory/pages.hpp"
#include "core/system/system.hpp"

namespace xtc::core {
namespace {

// States start as the zeroes of fresh pages, and are never freed.
constexpr std::size_t states_per_block = 4096;
constexpr std::size_t block_bytes = states_per_block * sizeof(DescriptorState);
constexpr std::size_t most_blocks = (1U << DescriptorState::number_bits) / states_per_block;
constinit std::atomic<DescriptorState*> state_blocks[most_blocks];

// The threads that held pins, or were closing, are not there.
[[maybe_unused]] const bool drops_pins_at_fork = after_fork_in_child([] {
  for (DescriptorState* block : state_blocks) {
    for (DescriptorState& state : std::span(block, block != nullptr ? states_per_block : 0)) {
      if (state.pins != 0) state.pins = 0;
      if (state.incarnation % 2 != 0) state.end_change();
    }
  }
});

}  // namespace

DescriptorState* DescriptorState::find(int fd) {
  const auto number = static_cast<unsigned>(fd);
  if (number / states_per_block >= most_blocks) return nullptr;
  DescriptorState* block = state_blocks[number / states_per_block].load(std::memory_order_acquire);
  return block == nullptr ? nullptr : block + number % states_per_block;
}

int DescriptorState::find_or_add(int fd, DescriptorState*& out) {
  out = find(fd);
  if (out != nullptr) return XTC_OK;
  if (!system::is_open(fd)) return system::failure_with(EBADF);
  const std::size_t block = static_cast<unsigned>(fd) / states_per_block;
  if (block >= most_blocks) return system::failure_with(EMFILE);
  std::byte* memory = pages::map(block_bytes);
  if (memory == nullptr) return XTC_E_NOMEM;
  DescriptorState* none = nullptr;
  if (!state_blocks[block].compare_exchange_strong(none,
                                                   reinterpret_cast<DescriptorState*>(memory))) {
    pages::unmap(memory, block_bytes);
  }
  out = find(fd);
  return XTC_OK;
}

std::uint32_t DescriptorState::settled_incarnation() const {
  for (Backoff backoff;; backoff.pause()) {
    if (const std::uint32_t current = incarnation; current % 2 == 0) return current;
  }
}

bool DescriptorState::begin_change(std::uint32_t current) {
  if (!incarnation.compare_exchange_strong(current, current + 1)) return false;
  for (Backoff backoff; pins != 0;) backoff.pause();
  return true;
}

}  // namespace xtc::core
