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

constexpr std::size_t largest_slab = (sizeof(void*) == 8 ? 128 : 32) << 20;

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
  pages::StackMapping mapping;
  while ((mapping = pages::map_stacks(count * stride)).start == nullptr) {
    count /= 2;
    if (count == 0) return false;
  }
  slab->start = mapping.start;
  slab->bytes = count * stride;

  slab->count = mapping.guards_cannot_fail ? count : 0;
  while (slab->count < count &&
         pages::guard(slab->start + slab->count * stride, guard_size(), stride - guard_size())) {
    ++slab->count;
    add_stack(*slab);
  }
  if (slab->count == 0) return false;

  slabs_.push_back(std::move(slab));
  capacity_ += slabs_.back()->count;
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void StackPool::add_stack(StackSlab& slab) {
  const std::size_t stride = stride_for(stack_size_);
  std::byte* const base = slab.start + slab.stacks.size() * stride + guard_size();
  const std::size_t size = stride - guard_size() - stacks_made_++ % stagger_positions * cache_line;
  Stack& stack = slab.stacks.emplace_back();
  stack.slab = &slab;
  stack.base = base;
  stack.size = static_cast<std::uint32_t>(size);
  stack.valgrind_id = valgrind::register_stack(base, size);
  make_cold(stack);
}

// The batch grows with the pool, so that little memory is touched in vain.
void StackPool::add_guarded_batch(StackSlab& slab) {
  const std::size_t stride = stride_for(stack_size_);
  const std::size_t first = slab.stacks.size();
  const std::size_t count =
      std::min({stacks_made_ / 64 + 1, pages::most_guards, slab.count - first});
  pages::guard_batch({slab.start, slab.bytes}, first * stride, count, stride, guard_size());
  for (std::size_t i = 0; i < count; ++i) add_stack(slab);
}

Stack& StackPool::take_cold() {
  const auto is_used_up = [](const StackSlab& slab) {
    return slab.cold == nullptr && slab.stacks.size() == slab.count;
  };
  while (is_used_up(*slabs_[first_cold_slab_])) ++first_cold_slab_;
  StackSlab& slab = *slabs_[first_cold_slab_];
  while (slab.cold == nullptr) add_guarded_batch(slab);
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
    const bool is_unused = slab->cold_count == slab->stacks.size();
    if (is_unused && capacity_ - slab->count >= reserved_.now() + spare) {
      capacity_ -= slab->count;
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
