#include "core/threads/executor.hpp"

#include <algorithm>
#include <new>
#include <system_error>

namespace xtc::core {
namespace {

thread_local int worker_index = -1;

}  // namespace

int Executor::create(std::size_t loops, std::unique_ptr<Executor>& out) noexcept try {
  std::unique_ptr<Executor> executor(new Executor(loops));
  executor->lobby_ = Inbox::open(nullptr, nullptr, *executor);
  if (executor->lobby_ == nullptr) return XTC_E_NOMEM;
  for (std::size_t i = 0; i < loops; ++i) {
    Worker& worker = executor->workers_[i];
    const int status = Loop::create(nullptr, executor.get(), worker.loop);
    if (status != XTC_OK) return status;
    worker.thread = std::thread(&Executor::work, executor.get(), i);
  }
  out = std::move(executor);
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
} catch (const std::system_error&) {
  return XTC_E_RESOURCE;
}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    order_ = Order::quit;
    ++order_number_;
    changed_.notify_all();
  }
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
  if (lobby_ != nullptr) lobby_->close();
}

int Executor::current_index() {
  return current_loop() != nullptr && current_loop()->coordinator() != nullptr ? worker_index : -1;
}

Executor::Worker& Executor::current_worker() {
  return workers_[static_cast<std::size_t>(worker_index)];
}

// Running and stopping.

bool Executor::claim() {
  const std::lock_guard lock(mutex_);
  if (claimed_) return false;
  for (Worker& worker : workers_) worker.loop->claim();
  return claimed_ = true;
}

void Executor::unclaim() {
  for (Worker& worker : workers_) worker.loop->unclaim();
  const std::lock_guard lock(mutex_);
  claimed_ = false;
}

int Executor::run_claimed() {
  if (const int failure = carry_out(Order::run); failure != XTC_OK) return failure;
  if (!ran_dry_) return XTC_E_AGAIN;
  return live() == 0 ? XTC_OK : XTC_E_DEADLK;
}

bool Executor::close() {
  {
    const std::scoped_lock lock(mutex_);
    if (claimed_) return false;
    claimed_ = closing_ = true;
    for (Worker& worker : workers_) {
      worker.loop->claim_for_closing();
      worker.loop->inbox().take(Inbox::stop);
    }
    const std::lock_guard lobby_lock(lobby_->mutex);
    lobby_->closing = true;
  }
  do {
    carry_out(Order::wind_down);
  } while (live() != 0 || waiting_count_ != 0);
  return true;
}

void Executor::stop() {
  const std::lock_guard lock(mutex_);
  if (!closing_) stop_loops();
}

void Executor::stop_loops() {
  for (Worker& worker : workers_) worker.loop->stop();
}

std::size_t Executor::live() const {
  std::size_t tasks = 0;
  for (const Worker& worker : workers_) tasks += worker.loop->live();
  return tasks;
}

int Executor::carry_out(Order order) {
  std::unique_lock lock(mutex_);
  {
    const std::lock_guard lobby_lock(lobby_->mutex);
    ran_dry_ = false;
    // A worker that has not woken yet counts as resting, so that its tasks are left to it.
    for (Worker& worker : workers_) {
      worker.resting = true;
      worker.stuck = false;
    }
  }
  order_ = order;
  ++order_number_;
  working_ = size();
  failure_ = XTC_OK;
  changed_.notify_all();
  changed_.wait(lock, [&] { return working_ == 0; });
  // A stop that came as the run was ending belongs to that run.
  for (Worker& worker : workers_) worker.loop->inbox().take(Inbox::stop);
  return failure_;
}

void Executor::work(std::size_t index) {
  worker_index = static_cast<int>(index);
  std::unique_lock lock(mutex_);
  for (unsigned done = 0;; done = order_number_) {
    changed_.wait(lock, [&] { return order_number_ != done; });
    const Order order = order_;
    if (order == Order::quit) return;
    lock.unlock();

    Loop& own = loop(index);
    end_rest(own);
    const int status = order == Order::run ? own.run_claimed() : own.wind_down();
    own.shrink_after_run();

    lock.lock();
    if (status != XTC_E_AGAIN) {
      failure_ = status;
      stop_loops();
    }
    if (--working_ == 0) changed_.notify_all();
  }
}

// Sharing out tasks.

int Executor::spawn(const Recipe& recipe, Handle& out) try {
  const std::lock_guard lock(lobby_->mutex);
  if (lobby_->closing) return XTC_E_ABORTED;
  Worker& worker = workers_[next_worker_++ % size()];
  Task*& task = worker.waiting.emplace_back();
  task = Depot().create(recipe, *lobby_);
  if (task == nullptr) {
    worker.waiting.pop_back();
    return XTC_E_NOMEM;
  }
  out = TaskPool::handle_of(*task);
  ++waiting_count_;
  worker.has_waiting = true;
  if (worker.resting) {
    worker.loop->inbox().raise(Inbox::nudge);
  } else {
    nudge_a_resting_worker();
  }
  return XTC_OK;
} catch (const std::bad_alloc&) {
  return XTC_E_NOMEM;
}

void Executor::nudge_a_resting_worker() {
  const auto resting = std::ranges::find_if(workers_, &Worker::resting);
  if (resting != workers_.end()) resting->loop->inbox().raise(Inbox::nudge);
}

// A resting worker has been nudged and will come for its own tasks; a busy one may be slow to.
Executor::Worker* Executor::source_for(Worker& taker, bool may_steal) {
  if (!taker.waiting.empty()) return &taker;
  if (!may_steal || waiting_count_ == 0) return nullptr;
  const auto busy = std::ranges::find_if(
      workers_, [](const Worker& worker) { return !worker.resting && !worker.waiting.empty(); });
  return busy == workers_.end() ? nullptr : &*busy;
}

bool Executor::has_supply() const {
  return workers_[static_cast<std::size_t>(worker_index)].has_waiting;
}

// One task at a time, so that the rest can still go to a loop that runs out.
void Executor::supply(Loop& loop) {
  if (waiting_count_ == 0 || (!loop.ready.empty() && !has_supply())) return;
  const std::lock_guard lock(lobby_->mutex);
  Worker* source = source_for(current_worker(), loop.ready.empty());
  if (source == nullptr) return;
  Task& task = *source->waiting.front();
  source->waiting.pop_front();
  source->has_waiting = !source->waiting.empty();
  --waiting_count_;
  TaskPool::slot_of(task).owner.store(&loop.inbox(), std::memory_order_release);
  loop.adopt(task);
  if (source->has_waiting) nudge_a_resting_worker();
}

bool Executor::begin_rest(Loop&, bool stuck) {
  const std::lock_guard lock(lobby_->mutex);
  Worker& self = current_worker();
  if (source_for(self, true) != nullptr) return false;
  self.resting = true;
  self.stuck = stuck;
  // A worker stops being stuck before it opens its letters, so none can be in anybody's hands.
  const auto has_nothing = [](const Worker& worker) {
    return worker.stuck && !worker.loop->inbox().has_letters();
  };
  if (waiting_count_ == 0 && std::ranges::all_of(workers_, has_nothing)) {
    ran_dry_ = true;
    stop_loops();
  }
  return true;
}

void Executor::end_rest(Loop&) {
  const std::lock_guard lock(lobby_->mutex);
  current_worker().resting = current_worker().stuck = false;
}

}  // namespace xtc::core
