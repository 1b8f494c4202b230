// One loop per thread. This is how they run and stop together; sharing.cpp is who gets which task.
//
// The threads last from init to fini, since a started fiber must stay on its own. A task that no
// loop has taken belongs to the executor's own inbox, which never runs.
#pragma once

#include <xtc_exec.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "core/scheduler/loop.hpp"
#include "core/system/signals.hpp"

struct xtc_exec {};

namespace xtc::core {

class Executor final : public xtc_exec, public Coordinator {
 public:
  static int create(std::size_t loops, std::unique_ptr<Executor>& out) noexcept;
  ~Executor();

  std::size_t size() const { return workers_.size(); }
  Loop& loop(std::size_t index) const { return *workers_[index].loop; }
  static int current_index();

  // Ends every task. False if it is running.
  bool close();

  int run(const RunLimits& limits) override;
  void stop() override;
  void pause() override;
  void begin_nested_run() override;
  void end_nested_run() override;

  int spawn(const SpawnArgs& args, Handle& out) override;
  void supply(Loop& loop) override;
  bool has_supply() const override;
  Rest begin_rest(Loop& loop, bool stuck, Deadline& deadline) override;
  void end_rest() override;

 private:
  enum class Order { prepare, run, cancel_all, fail_awaits, fail_drops, quit };

  struct alignas(64) Worker {
    std::unique_ptr<Loop> loop;
    std::thread thread;
    StealQueue stealable;
    std::optional<signals::Admission> admission;  // while it obeys an order
    // The inbox's lock guards the rest.
    RunQueue assigned;
    std::atomic<bool> has_assigned{false};
    bool is_resting = false;
    bool is_idle = false;  // resting, and not nudged since
    bool is_stuck = false;
    unsigned nested_runs = 0;
    // See may_take_from.
    std::size_t load_before_steal = 0;
    Deadline next_uneven_steal = 0;

    std::size_t load() const { return loop->counts.live() + assigned.size(); }
  };

  explicit Executor(std::size_t loops) : workers_(loops) {}

  Worker& current_worker() { return workers_[static_cast<std::size_t>(worker_index)]; }
  std::size_t live() const;
  void pause_loops();
  void work(std::size_t index);
  int obey(Order order, Worker& self);
  int carry_out(Order order, Deadline until = never);

  // sharing.cpp
  static bool may_take_from(const Worker& taker, const Worker& busy);
  Worker* source_for(Worker& taker, bool may_steal);
  bool take_assigned(Worker& self);
  void steal(Worker& thief);
  void wake_a_thief() override;
  void nudge(Worker& worker);
  void nudge_an_idle_worker();

  static constinit inline thread_local int worker_index = -1;

  std::vector<Worker> workers_;
  // The inbox's lock guards these.
  std::size_t next_worker_ = 0;
  std::atomic<std::size_t> assigned_count_{0};
  int verdict_ = paused;  // until the loops have nothing left to do

  std::mutex mutex_;  // guards the rest; taken before any inbox's lock
  std::condition_variable changed_;
  Order order_ = Order::run;
  unsigned order_number_ = 0;
  std::size_t working_ = 0;
  std::size_t nested_runs_ = 0;
  bool must_stop_ = false;
  bool is_run_ending_ = false;  // a worker has stopped, and the rest will once no run is nested
  int failure_ = XTC_OK;
  std::atomic<int> has_failed_awaits_{0};  // g++ 12 cannot exchange a byte on RISC-V
};

}  // namespace xtc::core
