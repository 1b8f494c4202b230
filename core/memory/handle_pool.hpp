// Objects that users hold by a handle: a slot's index and its generation.
//
// Slots belong to the process and are never freed, so any thread can test any handle at any time.
// The objects behind them belong to one pool, which is not thread-safe, and go back to the system.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <new>
#include <numeric>
#include <type_traits>
#include <utility>

#include "core/base/lifetime.hpp"
#include "core/memory/demand.hpp"
#include "core/memory/pages.hpp"

namespace xtc::core {

enum class Handle : std::uintptr_t {};

inline constexpr unsigned index_bits = sizeof(Handle) == 8 ? 25 : 20;
inline constexpr unsigned generation_bits = sizeof(Handle) == 8 ? 26 : 12;

inline std::uintptr_t generation_of(Handle handle) {
  return static_cast<std::uintptr_t>(handle) >> index_bits;
}
inline Handle handle_from(const void* opaque) {
  return static_cast<Handle>(reinterpret_cast<std::uintptr_t>(opaque));
}
template <class Opaque>
Opaque* to_opaque(Handle handle) {
  return reinterpret_cast<Opaque*>(static_cast<std::uintptr_t>(handle));
}

// Only the object's owner writes a slot; anybody reads it.
template <class OwnerType>
struct Slot {
  using Owner = OwnerType;
  static constexpr unsigned flag_bits = 6;

  std::atomic<Owner*> owner{nullptr};                 // null while the slot is free
  std::atomic<std::uint32_t> state{1U << flag_bits};  // the generation, above the object's flags

  std::uint32_t generation() const { return state.load(std::memory_order_acquire) >> flag_bits; }
  bool is_current(Handle handle) const { return generation() == generation_of(handle); }
};

// T has a member `index`, which the pool sets. SlotType extends Slot.
template <class T, class SlotType>
class HandlePool {
  static_assert(std::is_trivially_destructible_v<T>);
  using Owner = typename SlotType::Owner;

 public:
  HandlePool() = default;
  HandlePool(const HandlePool&) = delete;
  HandlePool& operator=(const HandlePool&) = delete;
  ~HandlePool() {
    for_each([this](T& object) { destroy(object); });
    trim(0);
  }

  // Null if no such slot was ever made. Any thread.
  static SlotType* slot_of(Handle handle) {
    const std::uint32_t index = index_of(handle);
    Chunk* chunk = directory_[index / chunk_size].load(std::memory_order_acquire);
    return chunk == nullptr ? nullptr : &chunk->slots[index % chunk_size];
  }
  static SlotType& slot_of(const T& object) {
    return chunk_at(object.index).slots[object.index % chunk_size];
  }
  static Handle handle_of(const T& object) {
    return make_handle(slot_of(object).generation(), object.index);
  }

  // The object, if the handle is current and `owner` has it.
  static T* find(Handle handle, const Owner& owner) {
    const std::uint32_t index = index_of(handle);
    Chunk* chunk = directory_[index / chunk_size].load(std::memory_order_acquire);
    if (chunk == nullptr) return nullptr;
    const SlotType& slot = chunk->slots[index % chunk_size];
    if (slot.owner.load(std::memory_order_acquire) != &owner || !slot.is_current(handle)) {
      return nullptr;
    }
    T* const object = &chunk->objects[index % chunk_size];
    if (object == nullptr) __builtin_unreachable();  // which spares the caller a second test
    return object;
  }

  T* create(Owner& owner) {
    Handle unused{};
    return create(owner, unused);
  }

  // Quicker than handle_of, which has to find the chunk again.
  [[gnu::always_inline]] T* create(Owner& owner, Handle& handle) {
    return reserve() ? &create_reserved(owner, handle) : nullptr;
  }

  // How many objects and reservations it has room for: now, and once it has grown.
  bool is_full() const { return demand_.now() == capacity_; }
  std::size_t capacity() const { return capacity_; }
  std::size_t next_capacity() const { return capacity_ + chunk_size; }

  // `create` in two steps, of which only the first can fail.
  [[gnu::always_inline]] bool reserve() {
    if (is_full()) [[unlikely]] {
      if (!grow()) return false;
    }
    demand_.rise();
    return true;
  }
  void end_reservation() { demand_.fall(); }
  [[gnu::always_inline]] T& create_reserved(Owner& owner, Handle& handle) {
    Chunk& chunk = *open_;
    const unsigned position = chunk.free[--chunk.free_count];
    if (chunk.free_count == 0) open_ = chunk.next_open;
    // Nobody has the handle yet. Coming first lets the caller's stores replace the constructor's.
    const std::uint32_t index = chunk.first_index + position;
    handle = make_handle(chunk.slots[position].generation(), index);
    chunk.slots[position].owner.store(&owner, std::memory_order_release);
    T* object = new (&chunk.objects[position]) T;
    object->index = index;
    return *object;
  }

  // Makes the object's handle stale, and gives it a new one. False if its slot has none left.
  [[gnu::always_inline]] static bool renew(const T& object, SlotType& slot, Handle& handle) {
    const std::uint32_t generation = next_generation(slot);
    if (generation == 0) return false;
    slot.state.store(generation << SlotType::flag_bits, std::memory_order_release);
    handle = make_handle(generation, object.index);
    return true;
  }

  [[gnu::always_inline]] void destroy(T& object) { destroy_at(object.index); }
  // For a current handle. It need not wait for the object to be read.
  [[gnu::always_inline]] void destroy(Handle handle) { destroy_at(index_of(handle)); }

  // Visits the objects of every owner, or of one. `visit` may destroy the object that it is given.
  template <class Visit>
  void for_each(Visit visit, const Owner* only = nullptr) {
    visiting_ = true;
    for (Chunk* chunk = chunks_; chunk != nullptr; chunk = chunk->next) {
      for (unsigned position = 0; position < chunk_size; ++position) {
        const Owner* owner = chunk->slots[position].owner.load(std::memory_order_relaxed);
        if (owner != nullptr && (only == nullptr || owner == only)) visit(chunk->objects[position]);
      }
    }
    visiting_ = false;
  }

  const Demand& demand() const { return demand_; }
  void shrink(std::size_t most_spare) { trim(demand_.end_period(most_spare)); }

 private:
  friend struct DebugLayout;

  // So many objects of any size that is a multiple of 8 fill whole pages of 4 KiB.
  static constexpr unsigned chunk_size = 512;
  static constexpr std::size_t most_chunks = (std::size_t{1} << index_bits) / chunk_size;

  // A slot whose generations have run out is spent. It is used again only when no index is left,
  // so a handle repeats only after every possible one has been given out.
  struct Chunk {
    T* objects = nullptr;
    Chunk* next = nullptr;  // in its pool, or in the process's list of idle or of spent chunks
    Chunk* next_open = nullptr;
    std::uint32_t first_index = 0;
    unsigned free_count = 0;
    unsigned spent_count = 0;
    std::uint16_t free[chunk_size];
    SlotType slots[chunk_size];

    void refill() {
      for (SlotType& slot : slots) slot.state.store(1U << SlotType::flag_bits);
      std::iota(std::rbegin(free), std::rend(free), 0);
      free_count = chunk_size;
      spent_count = 0;
    }
  };

  static Handle make_handle(std::uint32_t generation, std::uint32_t index) {
    return static_cast<Handle>(std::uintptr_t{generation} << index_bits | index);
  }
  static std::uint32_t next_generation(const SlotType& slot) {
    return (slot.generation() + 1) & ((1U << generation_bits) - 1);
  }
  static std::uint32_t index_of(Handle handle) {
    return static_cast<std::uintptr_t>(handle) & ((1U << index_bits) - 1);
  }
  static Chunk& chunk_at(std::uint32_t index) {
    return *directory_[index / chunk_size].load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void destroy_at(std::uint32_t index) {
    Chunk& chunk = chunk_at(index);
    const unsigned position = index % chunk_size;
    SlotType& slot = chunk.slots[position];
    const std::uint32_t generation = next_generation(slot);
    slot.owner.store(nullptr, std::memory_order_relaxed);
    slot.state.store(generation << SlotType::flag_bits, std::memory_order_release);
    demand_.fall();
    if (generation == 0) [[unlikely]] {
      --capacity_;
      if (++chunk.spent_count == chunk_size) trim(demand_.surplus());
      return;
    }
    if (chunk.free_count == 0) chunk.next_open = std::exchange(open_, &chunk);
    chunk.free[chunk.free_count++] = static_cast<std::uint16_t>(position);
  }

  static Chunk* borrow_chunk() {
    const std::lock_guard lock(global_lock(Global::handles));
    if (idle_ != nullptr) return std::exchange(idle_, idle_->next);
    Chunk* chunk = made_ < most_chunks ? new (std::nothrow) Chunk : nullptr;
    if (chunk != nullptr) {
      chunk->first_index = static_cast<std::uint32_t>(made_ * chunk_size);
      directory_[made_++].store(chunk, std::memory_order_release);
    } else if (spent_ != nullptr) {
      chunk = std::exchange(spent_, spent_->next);
    }
    if (chunk != nullptr) chunk->refill();
    return chunk;
  }

  static void return_chunk(Chunk& chunk) {
    const std::lock_guard lock(global_lock(Global::handles));
    chunk.next = std::exchange(chunk.free_count == 0 ? spent_ : idle_, &chunk);
  }

  [[gnu::noinline]] bool grow() {
    Chunk* chunk = borrow_chunk();
    if (chunk == nullptr) return false;
    chunk->objects = reinterpret_cast<T*>(pages::map(sizeof(T) * chunk_size));
    if (chunk->objects == nullptr) {
      return_chunk(*chunk);
      return false;
    }
    chunk->next = std::exchange(chunks_, chunk);
    chunk->next_open = std::exchange(open_, chunk);
    capacity_ += chunk->free_count;
    return true;
  }

  [[gnu::noinline]] void trim(std::size_t spare) {
    if (visiting_) return;
    open_ = nullptr;
    for (Chunk** link = &chunks_; *link != nullptr;) {
      Chunk& chunk = **link;
      const bool unused = chunk.free_count + chunk.spent_count == chunk_size;
      if (unused &&
          (chunk.free_count == 0 || capacity_ - chunk.free_count >= demand_.now() + spare)) {
        capacity_ -= chunk.free_count;
        *link = chunk.next;
        pages::unmap(reinterpret_cast<std::byte*>(chunk.objects), sizeof(T) * chunk_size);
        return_chunk(chunk);
        continue;
      }
      if (chunk.free_count != 0) chunk.next_open = std::exchange(open_, &chunk);
      link = &chunk.next;
    }
  }

  static inline std::atomic<Chunk*> directory_[most_chunks];
  // Global::handles guards these three.
  static inline std::size_t made_ = 0;
  static inline Chunk* idle_ = nullptr;
  static inline Chunk* spent_ = nullptr;

  Chunk* open_ = nullptr;  // those of `chunks_` that have a free slot
  Chunk* chunks_ = nullptr;
  Demand demand_;             // objects and reservations
  std::size_t capacity_ = 0;  // slots that are not spent
  bool visiting_ = false;
};

}  // namespace xtc::core
