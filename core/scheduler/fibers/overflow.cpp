#include "core/scheduler/fibers/overflow.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "core/scheduler/loop.hpp"

namespace xtc::core {
namespace {

// snprintf is not safe in a signal handler.
class Writer {
 public:
  explicit Writer(OverflowText& text) : text_(text) {}

  void add(std::string_view words) {
    size_ += words.copy(text_.data() + size_, text_.size() - size_);
  }
  void add(std::uintptr_t number, int base) {
    const auto end = std::to_chars(text_.data() + size_, text_.data() + text_.size(), number, base);
    size_ = static_cast<std::size_t>(end.ptr - text_.data());
  }
  std::string_view view() const { return {text_.data(), size_}; }

 private:
  OverflowText& text_;
  std::size_t size_ = 0;
};

// In the middle of a switch the stack that overflows is no longer the current fiber's.
const Task* find_overflowed(const Loop& loop, const void* address) {
  const Task* fiber = loop.current;
  if (fiber != nullptr && fiber->form == Form::started_fiber &&
      (substrate_owns_stacks || fiber->stack->guard_holds(address))) {
    return fiber;
  }
  const Stack* stack = loop.pools.storage.find_by_guard(address);
  return stack == nullptr ? nullptr : static_cast<const Task*>(stack->user);
}

}  // namespace

std::string_view describe_overflow(const void* address, OverflowText& text) {
  const Task* fiber =
      current_loop() == nullptr ? nullptr : find_overflowed(*current_loop(), address);
  if (fiber == nullptr) return {};

  Writer out(text);
  out.add("xtc: stack overflow in fiber 0x");
  out.add(static_cast<std::uintptr_t>(TaskPool::handle_of(*fiber)), 16);
  if (*fiber->name() != '\0') {
    out.add(" (\"");
    out.add(fiber->name());
    out.add("\")");
  } else {
    out.add(" (function 0x");
    out.add(reinterpret_cast<std::uintptr_t>(fiber->stack->function), 16);
    out.add(")");
  }
  out.add(": its stack is ");
  out.add(substrate_owns_stacks ? fiber->stack->size : fiber->stack->pool().stack_size(), 10);
  out.add(" bytes; xtc_set_stack_size gives fibers more\n");
  return out.view();
}

}  // namespace xtc::core
