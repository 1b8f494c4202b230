#include "core/memory/stack_pool.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "core/memory/pages.hpp"
#include "core/memory/valgrind.hpp"

namespace xtc::core {
namespace {

// Guards take address space and page tables, but no memory. They are wider than a page because the
// C library and other code built without stack-clash probes run on these stacks too. GCC 12 has no
// probes at all for RISC-V.
#ifdef __riscv
constexpr std::size_t least_guard = 1024 << 10;
#else
constexpr std::size_t least_guard = 64 << 10;
#endif

// Tops that share a page offset fight over the same cache sets, so each stack ends a different
// number of lines into an extra page. Half of that page always remains for a parked fiber's frames.
constexpr std::size_t cache_line = 64;
constexpr std::size_t stagger_positions = 32;

constexpr std::size_t largest_slab = 32 << 20;

std::size_t whole_pages(std::size_t bytes) {
  return (bytes + pages::size() - 1) / pages::size() * pages::size();
}

std::size_t guard_size() { return whole_pages(least_guard); }

// An odd number of pages from one stack to the next spreads them over the TLB's sets.
std::size_t stride_for(std::size_t stack_size) {
  return (guard_size() + whole_pages(stack_size) + pages::size()) | pages::size();
}

void make_cold(Stack& stack) {
  stack.next_free = std::exchange(stack.slab->cold, &stack);
  ++stack.slab->cold_count;
}

}  // namespace

bool Stack::guard_holds(const void* address) const {
  return address < base && address >= base - guard_size();
}

StackSlab::~StackSlab() {
  for (const Stack& stack : stacks) valgrind::deregister_stack(stack.valgrind_id);
  if (start != nullptr) pages::unmap(start, bytes);
}

bool StackPool::grow() noexcept try {
  const std::size_t stride = stride_for(stack_size_);
  const std::size_t most = std::max<std::size_t>(largest_slab / stride, 1);
  std::size_t count = std::min(std::max<std::size_t>(capacity_, 4), most);

  auto slab = std::make_unique<StackSlab>();
  slab->pool = this;
  slab->stacks.reserve(count);
  while ((slab->start = pages::map_stacks(count * stride)) == nullptr) {
    count /= 2;
    if (count == 0) return false;
  }
  slab->bytes = count * stride;

  for (std::size_t i = 0; i < count; ++i) {
    std::byte* const guard = slab->start + i * stride;
    const std::size_t room = stride - guard_size();
    if (!pages::guard(guard, guard_size(), room)) break;
    std::byte* const base = guard + guard_size();
    const std::size_t size = room - (capacity_ + i) % stagger_positions * cache_line;
    Stack& stack = slab->stacks.emplace_back();
    stack.slab = slab.get();
    stack.base = base;
    stack.size = static_cast<std::uint32_t>(size);
    stack.valgrind_id = valgrind::register_stack(base, size);
    make_cold(stack);
  }
  if (slab->stacks.empty()) return false;

  slabs_.push_back(std::move(slab));
  capacity_ += slabs_.back()->stacks.size();
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

Stack& StackPool::take_cold() {
  while (slabs_[first_cold_slab_]->cold == nullptr) ++first_cold_slab_;
  StackSlab& slab = *slabs_[first_cold_slab_];
  --slab.cold_count;
  return *std::exchange(slab.cold, slab.cold->next_free);
}

void StackPool::shrink(std::size_t most_spare) {
  const std::size_t spare = reserved_.end_period(most_spare);
  Stack** link = &warm_;
  for (std::size_t kept = 0; kept < spare && *link != nullptr; ++kept) link = &(*link)->next_free;
  // A slab's newly cold stacks are marked by their place: ahead of those that were cold before.
  for (const auto& slab : slabs_) slab->cold_before_trim = slab->cold;
  for (Stack* stack = std::exchange(*link, nullptr); stack != nullptr;) {
    make_cold(*std::exchange(stack, stack->next_free));
  }

  for (auto& slab : slabs_) {
    const std::size_t count = slab->stacks.size();
    if (slab->cold_count == count && capacity_ - count >= reserved_.now() + spare) {
      capacity_ -= count;
      slab.reset();
      continue;
    }
    for (Stack* stack = slab->cold; stack != slab->cold_before_trim; stack = stack->next_free) {
      pages::discard(stack->base, whole_pages(stack->size));
    }
  }
  std::erase(slabs_, nullptr);
  first_cold_slab_ = 0;
}

const Stack* StackPool::find_by_guard(const void* address) const {
  for (const auto& slab : slabs_) {
    if (address < slab->start || address >= slab->start + slab->bytes) continue;
    for (const Stack& stack : slab->stacks) {
      if (stack.guard_holds(address)) return &stack;
    }
  }
  return nullptr;
}

}  // namespace xtc::core
