// Fiber-local values: a short list in each task, or in each plain thread.
#include <xtc_sync.h>

#include <cxxabi.h>

#include <atomic>

#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/thread_setup.hpp"

using namespace xtc::core;

namespace {

Deferred* find_local_value(xtc_local_t key) {
  const Task* task = current_task();
  const Extras* extras = task != nullptr ? task->extras : &plain_thread.extras;
  Deferred* value = extras != nullptr ? extras->locals : nullptr;
  while (value != nullptr && value->key != key) value = value->next;
  return value;
}

#ifdef __MINGW32__
// MinGW frees a thread's variables, and so the list's head, before it calls their destructors.
void end_with_thread(Deferred& entry) {
  const auto end = [](void* address) {
    auto* self = static_cast<Deferred*>(address);
    const Deferred value = *self;
    if (plain_thread.extras.locals == self) plain_thread.extras.locals = value.next;
    delete_block(self);
    if (value.function != nullptr) value.function(value.argument);
  };
  abi::__cxa_thread_atexit(end, &entry, nullptr);
}
#else
void end_with_thread(Deferred&) {}  // prepare_thread has seen to it
#endif

}  // namespace

xtc_local_t xtc_local_key(void) {
  static std::atomic<xtc_local_t> last_key{0};
  return ++last_key;
}

void* xtc_local_get(xtc_local_t key) {
  const Deferred* value = find_local_value(key);
  return value != nullptr ? value->argument : nullptr;
}

int xtc_local_set(xtc_local_t key, void* value, void (*destroy)(void*)) {
  if (key == 0) return XTC_E_INVAL;
  if (Deferred* entry = find_local_value(key)) {
    const Deferred old = std::exchange(*entry, {entry->next, destroy, value, key});
    if (old.function != nullptr && old.argument != value) old.function(old.argument);
    return XTC_OK;
  }
  Task* task = current_task();
  if (task == nullptr && !prepare_thread()) return XTC_E_NOMEM;
  Extras* extras = task != nullptr ? extras_of(*task) : &plain_thread.extras;
  auto* entry =
      extras != nullptr ? new_block<Deferred>(extras->locals, destroy, value, key) : nullptr;
  if (entry == nullptr) return XTC_E_NOMEM;
  extras->locals = entry;
  if (task == nullptr) end_with_thread(*entry);
  return XTC_OK;
}
