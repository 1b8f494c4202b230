// Fiber-local values.
#pragma once

#include <xtc_sync.h>
#include <xtc/error.hpp>

#include <memory>

namespace xtc {

// One value for each task, made by its first `get` and destroyed when it ends. Outside any task,
// one for each thread.
template <class T>
class FiberLocal {
 public:
  FiberLocal() = default;
  FiberLocal(const FiberLocal&) = delete;
  FiberLocal& operator=(const FiberLocal&) = delete;

  T& get() const {
    if (void* value = xtc_local_get(key_)) return *static_cast<T*>(value);
    auto made = std::make_unique<T>();
    detail::check(
        xtc_local_set(key_, made.get(), [](void* value) { delete static_cast<T*>(value); }));
    return *made.release();
  }
  T& operator*() const { return get(); }
  T* operator->() const { return std::addressof(get()); }

 private:
  xtc_local_t key_ = xtc_local_key();
};

}  // namespace xtc
