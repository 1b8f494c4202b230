// The pool of threads for calls that would stall a loop.
#pragma once

#include "core/base/list.hpp"

namespace xtc::core {

// It stays in place from `submit` until it is withdrawn, or `finish` is called.
class BlockingJob : public List<BlockingJob>::Node {
 public:
  // Both on a thread of the pool. By `finish` that thread counts as free for the next job.
  virtual void run() = 0;
  virtual void finish() = 0;

  // XTC_E_RESOURCE if the pool has no thread and can start none.
  int submit();
  // False if a thread has taken it.
  bool take_back();

 protected:
  ~BlockingJob() = default;
};

}  // namespace xtc::core
