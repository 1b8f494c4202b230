// xtc_case_t, which describes a wait of any kind, and a wait for the first of several.
#pragma once

#include <xtc_wait.h>

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "core/scheduler/wait/wait.hpp"

namespace xtc::core {

struct CaseKind {
  std::size_t size;
  unsigned cost;
  Wait* (*make)(void* memory, const xtc_case_t& description);
  bool (*succeeds_at_once)(const xtc_case_t& description);  // null unless Wait::attempts_alone
};

inline const CaseKind& kind_of(const xtc_case_t& description) {
  return *static_cast<const CaseKind*>(description.kind);
}

// NOLINTBEGIN(bugprone-sizeof-expression): where an argument is a pointer, the pointer is copied.
template <class W, class... Arguments>
struct CaseOf {
  [[gnu::always_inline]] static W wait_for(const xtc_case_t& description) {
    const auto read = []<class T>(T value, const std::uintptr_t& word) {
      std::memcpy(&value, &word, sizeof(T));
      return value;
    };
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return W(read(Arguments{}, description.arguments[Index])...);
    }(std::index_sequence_for<Arguments...>());
  }
  static Wait* make(void* memory, const xtc_case_t& description) {
    return new (memory) W(wait_for(description));
  }
  [[gnu::flatten]] static bool succeeds_at_once(const xtc_case_t& description) {
    if constexpr (W::attempts_alone) return wait_for(description).attempt(false) == XTC_OK;
    return false;
  }
};

// Describes W(arguments...). Each argument is a word at most.
template <class W, class... Arguments>
xtc_case_t make_case(Arguments... arguments) {
  static_assert(sizeof...(Arguments) <= std::extent_v<decltype(xtc_case_t::arguments)>);
  static_assert(((sizeof(Arguments) <= sizeof(std::uintptr_t)) && ...));
  static_assert(alignof(W) <= alignof(std::max_align_t));
  using Case = CaseOf<W, Arguments...>;
  static constexpr CaseKind kind{sizeof(W), W::cost, Case::make,
                                 W::attempts_alone ? Case::succeeds_at_once : nullptr};
  xtc_case_t description{&kind, {}};
  [[maybe_unused]] std::uintptr_t* word = description.arguments;
  (std::memcpy(word++, &arguments, sizeof(Arguments)), ...);
  return description;
}
// NOLINTEND(bugprone-sizeof-expression)

class Selection final : public Wait {
 public:
  // How much memory the cases' waits take, and what they cost. False if a case is not one.
  static bool measure(std::span<const xtc_case_t> cases, std::size_t& bytes, unsigned& total_cost);

  // `memory` is aligned for anything. `chosen` is the number of cases until one has ended the wait.
  Selection(std::span<const xtc_case_t> cases, void* memory, std::size_t* chosen);
  ~Selection() override;

  Wait& only_wait() const { return *waits_[0]; }

  int attempt(bool will_wait) override;
  int enlist() override;
  void withdraw() override;
  bool may_withdraw() override { return waits_.size() != 1 || waits_[0]->may_withdraw(); }
  bool resumes_when_interrupted() const override {
    return waits_.size() == 1 && waits_[0]->resumes_when_interrupted();
  }

 private:
  void choose(std::size_t index);

  std::span<Wait*> waits_;
  std::size_t* chosen_;
  std::size_t enlisted_ = 0;
  std::uintptr_t identity_ = 0;  // tells a select that is repeated from another
};

// For the waits that cannot be one of several, since they do something as they begin.
inline bool is_alone(const Wait& wait) { return !wait.waiter->has_several_sources(); }

}  // namespace xtc::core
