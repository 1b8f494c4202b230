// One loop per thread, and the tasks that are waiting for a loop to take them.
//
// The threads last from init to fini, since a started fiber must stay on its own. A task that no
// loop has taken belongs to the `lobby`, an inbox that never runs.
#pragma once

#include <xtc_exec.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "core/scheduler/loop.hpp"

struct xtc_exec {};

namespace xtc::core {

class Executor final : public xtc_exec, public Coordinator {
 public:
  static int create(std::size_t loops, std::unique_ptr<Executor>& out) noexcept;
  ~Executor();

  std::size_t size() const { return workers_.size(); }
  Loop& loop(std::size_t index) const { return *workers_[index].loop; }
  static int current_index();

  int spawn(const Recipe& recipe, Handle& out);
  // False if it is running.
  bool close();

  bool claim() override;
  int run_claimed() override;
  void unclaim() override;
  void stop() override;

  void supply(Loop& loop) override;
  bool has_supply() const override;
  bool begin_rest(Loop& loop, bool stuck) override;
  void end_rest(Loop& loop) override;

 private:
  enum class Order { run, wind_down, quit };

  struct Worker {
    std::unique_ptr<Loop> loop;
    std::thread thread;
    // The lobby's mutex guards these.
    std::deque<Task*> waiting;
    bool resting = false;
    bool stuck = false;
    std::atomic<bool> has_waiting{false};
  };

  explicit Executor(std::size_t loops) : workers_(loops) {}

  Worker& current_worker();
  Worker* source_for(Worker& taker, bool may_steal);
  void nudge_a_resting_worker();
  void stop_loops();
  std::size_t live() const;

  void work(std::size_t index);
  int carry_out(Order order);

  std::vector<Worker> workers_;
  Inbox* lobby_ = nullptr;
  std::size_t next_worker_ = 0;
  std::atomic<std::size_t> waiting_count_{0};
  bool ran_dry_ = false;

  std::mutex mutex_;  // guards the rest; taken before any inbox's
  std::condition_variable changed_;
  bool claimed_ = false;
  bool closing_ = false;
  Order order_ = Order::run;
  unsigned order_number_ = 0;
  std::size_t working_ = 0;
  int failure_ = XTC_OK;
};

}  // namespace xtc::core
