// Guarded stacks of one size.
//
// A fiber reserves a stack when it is spawned, which is where running out is reported, and takes
// one when it starts. It then gets the stack that was given back last, which is still in cache.
// Where guarding cannot fail, a reservation is address space alone: most fibers of a burst end
// before the next starts, and so share one stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/memory/demand.hpp"

namespace xtc::core {

class StackPool;
struct StackSlab;

struct Stack {
  union {
    Stack* next_free;
    const void* user;  // whoever took it
  };
  std::intptr_t (*function)(void*);  // the user's
  StackSlab* slab;
  std::byte* base;  // the lowest address; the guard lies below it
  std::uint32_t size;
  unsigned valgrind_id;

  StackPool& pool() const;
  bool guard_holds(const void* address) const;
};

// One mapping: guard, stack, guard, stack...
struct StackSlab {
  ~StackSlab();

  StackPool* pool = nullptr;
  std::byte* start = nullptr;
  std::size_t bytes = 0;
  std::size_t count = 0;      // of stacks that it has room for
  std::vector<Stack> stacks;  // those that have their guards
  Stack* cold = nullptr;      // free stacks that hold no memory
  Stack* cold_before_trim = nullptr;
  std::size_t cold_count = 0;
};

inline StackPool& Stack::pool() const { return *slab->pool; }

class StackPool {
 public:
  explicit StackPool(std::size_t stack_size) : stack_size_(stack_size) {}

  std::size_t stack_size() const { return stack_size_; }

  bool reserve() {
    if (reserved_.now() == capacity_) [[unlikely]] {
      if (!grow()) return false;
    }
    reserved_.rise();
    return true;
  }

  Stack& take() {
    if (warm_ == nullptr) [[unlikely]] {
      return take_cold();
    }
    return *std::exchange(warm_, warm_->next_free);
  }

  // Ends the reservation too. The caller may still be running on the stack.
  void give_back(Stack& stack) {
    stack.next_free = warm_;
    warm_ = &stack;
    end_reservation();
  }
  // For a fiber that leaves its stack to one that has a reservation of its own.
  void end_reservation() { reserved_.fall(); }

  const Demand& demand() const { return reserved_; }
  void shrink(std::size_t most_spare);

  const Stack* find_by_guard(const void* address) const;

 private:
  bool grow() noexcept;
  void add_stack(StackSlab& slab);
  void add_guarded_batch(StackSlab& slab);
  Stack& take_cold();

  std::size_t stack_size_;
  Stack* warm_ = nullptr;  // free stacks that have been used, latest first
  Demand reserved_;
  std::size_t capacity_ = 0;
  std::size_t stacks_made_ = 0;
  std::size_t first_cold_slab_ = 0;  // no slab before it has a cold stack
  std::vector<std::unique_ptr<StackSlab>> slabs_;
};

}  // namespace xtc::core
