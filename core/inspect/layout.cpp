// Where the library keeps its tasks, as named numbers that xtc_gdb.py reads from the process or its
// core file. So the script needs no debug information, and knows no offset of its own.
#include <xtc_inspect.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/inspect/wording.hpp"
#include "core/scheduler/debugger.hpp"
#include "core/scheduler/wait/step.hpp"
#include "core/sync/mutex.hpp"

const void* xtc_debug_layout = nullptr;

// None of these classes has a virtual base, which is all that offsetof needs in practice.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace xtc::core {

struct DebugLayout {
  struct Fact {
    template <class T>
    Fact(const char* its_name, T its_value) : name(its_name) {
      if constexpr (std::is_pointer_v<T>) {
        value = reinterpret_cast<std::uintptr_t>(its_value);
      } else {
        value = static_cast<std::uintptr_t>(its_value);
      }
    }
    const char* name;
    std::uintptr_t value;
  };

  static const Wording* wordings() {
    static constexpr auto by_kind = [] {
      std::array<Wording, 32> all{};
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = wording_of(static_cast<WaitKind>(i));
      return all;
    }();
    static_assert(by_kind.back().words == nullptr, "there are more kinds than the table holds");
    return by_kind.data();
  }

  static const Fact* facts() {
    using Chunk = TaskPool::Chunk;
    static const Fact all[] = {
        {"version", 1},  // raise it when a fact goes or changes its meaning
        {"chunks", &TaskPool::directory_[0]},
        {"chunks.most", TaskPool::most_chunks},
        {"chunk.count", TaskPool::chunk_size},
        {"chunk.tasks", offsetof(Chunk, objects)},
        {"chunk.slots", offsetof(Chunk, slots)},
        {"slot.size", sizeof(RequestSlot)},
        {"slot.owner", offsetof(RequestSlot, owner)},
        {"slot.state", offsetof(RequestSlot, state)},
        {"slot.flag_bits", RequestSlot::flag_bits},
        {"handle.index_bits", index_bits},
        {"inbox.loop", offsetof(Inbox, loop)},
        {"inbox.is_inherited", offsetof(Inbox, is_inherited)},
        {"loop.current", offsetof(Loop, current)},
        {"task.size", sizeof(Task)},
        {"task.timer", offsetof(Task, position)},
        {"task.form", offsetof(Task, form)},
        {"task.state", offsetof(Task, state)},
        {"task.waiter", offsetof(Task, parked_in)},
        {"task.context", offsetof(Task, context)},
        {"task.step_waits", offsetof(Task, step_waits)},
        {"task.stack", offsetof(Task, stack)},
        {"task.extras", offsetof(Task, extras)},
        {"timer.unset", TimerNode::unset},
        {"form.new_fiber", Form::new_fiber},
        {"form.step", Form::step},
        {"state.runnable", Task::State::runnable},
        {"state.ended", Task::State::ended},
        {"extras.name", offsetof(Extras, name)},
        {"stack.base", offsetof(Stack, base)},
        {"stack.size", offsetof(Stack, size)},
        {"step_wait.waiter", offsetof(StepWait, waiter)},
        {"waiter.loop", offsetof(Waiter, loop_)},
        {"waiter.kind", offsetof(Waiter, kind_)},
        {"waiter.subject", offsetof(Waiter, subject_)},
        {"kind.sleep", WaitKind::sleep},
        {"kind.waker", WaitKind::waker},
        {"wordings", wordings()},
        {"subject.none", Wording::none},
        {"subject.number", Wording::number},
        {"subject.task", Wording::task},
        {"subject.mutex", Wording::mutex},
        {"mutex.holder", offset_of_mutex_holder()},
        {"context.is_known", context_layout.is_known},
        {"context.sp", context_layout.stack_pointer},
        {"context.pc", context_layout.program_counter},
        {"context.fp", context_layout.frame_pointer},
        {nullptr, 0},
    };
    return all;
  }
};

void publish_layout() {
  [[maybe_unused]] static const void* const once = xtc_debug_layout = DebugLayout::facts();
}

}  // namespace xtc::core
