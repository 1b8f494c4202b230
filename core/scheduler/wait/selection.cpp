#include "core/scheduler/wait/selection.hpp"

#include <cstdlib>
#include <memory>

#include "core/scheduler/wait/park.hpp"

namespace xtc::core {
namespace {

// Ready cases take turns. A select that is the same as the thread's last one starts behind the case
// that won then; any other starts at random, so that two which alternate starve nothing either.
struct Rotation {
  std::uintptr_t identity = 0;
  std::size_t next = 0;
  std::uint32_t random = 1;
};
constinit thread_local Rotation rotation;

std::size_t first_to_try(std::uintptr_t identity, std::size_t count) {
  if (rotation.identity == identity) return rotation.next % count;
  rotation.random = rotation.random * 1664525 + 1013904223;
  return (rotation.random >> 16) % count;
}

std::size_t aligned(std::size_t bytes) {
  constexpr std::size_t alignment = alignof(std::max_align_t);
  return (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace

bool Selection::measure(std::span<const xtc_case_t> cases, std::size_t& bytes,
                        unsigned& total_cost) {
  bytes = aligned(cases.size() * sizeof(Wait*));
  total_cost = 0;
  for (const xtc_case_t& description : cases) {
    if (description.kind == nullptr) return false;
    bytes += aligned(kind_of(description).size);
    total_cost = std::max(total_cost, kind_of(description).cost);
  }
  return true;
}

Selection::Selection(std::span<const xtc_case_t> cases, void* memory, std::size_t* chosen)
    : waits_(static_cast<Wait**>(memory), cases.size()), chosen_(chosen) {
  *chosen_ = cases.size();
  std::byte* room = static_cast<std::byte*>(memory) + aligned(waits_.size_bytes());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    waits_[i] = kind_of(cases[i]).make(room, cases[i]);
    room += aligned(kind_of(cases[i]).size);
    identity_ = identity_ * 31 + cases[i].arguments[0];
  }
}

Selection::~Selection() {
  for (Wait* wait : waits_) wait->~Wait();
}

void Selection::choose(std::size_t index) {
  *chosen_ = index;
  if (waits_.size() == 1) return;
  rotation.identity = identity_;
  rotation.next = index + 1;
}

int Selection::attempt(bool will_wait) {
  const std::size_t count = waits_.size();
  if (count > 1) waiter->expect_several_sources();
  // The one that asked for another try goes first, or the wake could be lost to those behind it.
  std::size_t index = *chosen_ < count ? *chosen_ : count > 1 ? first_to_try(identity_, count) : 0;
  *chosen_ = count;
  for (std::size_t left = count; left != 0; --left, index = index + 1 == count ? 0 : index + 1) {
    waits_[index]->waiter = waiter;
    const int result = waits_[index]->attempt(will_wait && count == 1);
    if (result == pending) continue;
    choose(index);
    return result;
  }
  return pending;
}

int Selection::enlist() {
  int result = pending;
  while (enlisted_ < waits_.size() && result == pending) result = waits_[enlisted_++]->enlist();
  if (result < 0) *chosen_ = enlisted_ - 1;
  if (waits_.size() > 1) waiter->describe(WaitKind::select, waits_.size(), false);
  return result;
}

void Selection::withdraw() {
  for (Wait* wait : waits_.first(enlisted_)) wait->withdraw();
  for (std::size_t i = 0; i < enlisted_; ++i) {
    if (waits_[i] == waiter->winner()) choose(i);
  }
  enlisted_ = 0;
}

}  // namespace xtc::core

using namespace xtc::core;

[[gnu::flatten]] int xtc_select(const xtc_case_t* cases, size_t count, size_t* chosen,
                                int64_t timeout) {
  if (chosen == nullptr) return XTC_E_INVAL;
  *chosen = count;
  std::size_t bytes = 0;
  unsigned cost = 0;
  if ((cases == nullptr && count != 0) || !Selection::measure({cases, count}, bytes, cost)) {
    return XTC_E_INVAL;
  }
  if (current_fiber() != nullptr) current_loop()->turns.spend(cost);

  alignas(std::max_align_t) std::byte room[1024];
  const std::unique_ptr<void, decltype(&std::free)> heap(
      bytes > sizeof room ? std::malloc(bytes) : nullptr, std::free);
  if (bytes > sizeof room && !heap) return XTC_E_NOMEM;
  return wait_inline<Selection>(timeout, std::span(cases, count), heap ? heap.get() : room, chosen);
}
