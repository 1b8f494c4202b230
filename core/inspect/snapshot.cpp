#include "core/inspect/snapshot.hpp"

#include <forward_list>
#include <mutex>
#include <new>

#include "core/inspect/wording.hpp"
#include "core/scheduler/remote/routing.hpp"
#include "core/scheduler/tasks/lifecycle.hpp"
#include "core/scheduler/wait/step.hpp"
#include "core/sync/mutex.hpp"

namespace xtc::core {
namespace {

constexpr std::int64_t time_to_answer = 1'000'000'000;

void note_wait(const Task& task, TaskRecord& record) {
  const Waiter* waiter = task.waiter();
  if (waiter == nullptr && task.step_waits != nullptr) waiter = &task.step_waits->waiter;
  if (waiter == nullptr) {
    record.kind = task.timer_is_set() ? WaitKind::sleep : WaitKind::waker;
    return;
  }
  record.kind = waiter->kind();
  const Wording::Subject subject = wording_of(record.kind).subject;
  if (subject != Wording::none) record.subject = waiter->subject();
  if (subject == Wording::task) record.blocker = static_cast<Handle>(record.subject);
  if (subject == Wording::mutex && waiter->is_claimable())
    record.blocker = task_holding(record.subject);
}

TaskRecord record_of(const Task& task, const Loop* loop) {
  using enum TaskRecord::Activity;
  TaskRecord record{.name = task.name(), .loop = loop, .is_fiber = task.is_fiber()};
  if (task.state != Task::State::runnable) {
    record.activity = waiting;
    note_wait(task, record);
  } else if (loop == nullptr || task.form == Form::new_fiber) {
    record.activity = unstarted;
  } else if (loop->current == &task) {
    record.activity = running;
  }
  return record;
}

// What is asked of one inbox, whose lock guards all of this.
struct Question : RemoteCall {
  explicit Question(Inbox& asked) : inbox(asked), loop(asked.loop) {
    run = [](RemoteCall& call, WakeList&) { static_cast<Question&>(call).answer(); };
  }
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;
  ~Question() { take_back(); }

  // As the loop's owner.
  void answer() noexcept try {
    const auto add = [this](const Task& task) {
      if (task.state != Task::State::ended)
        tasks.emplace(TaskPool::handle_of(task), record_of(task, loop));
    };
    if (loop != nullptr) return for_each_task(*loop, add);
    SharedStorage().for_each(inbox, add);
  } catch (const std::bad_alloc&) {
    ran_out_of_memory = true;
  }

  bool is_pending() const {
    const std::lock_guard lock(inbox);
    return linked();
  }
  // False if it has been answered.
  bool take_back() {
    const std::lock_guard lock(inbox);
    if (!linked()) return false;
    inbox.calls.remove(*this);
    return true;
  }

  Inbox& inbox;
  Loop* loop;
  std::map<Handle, TaskRecord> tasks;
  bool ran_out_of_memory = false;
};

void ask(Inbox& inbox, const Inbox* root, bool of_loops, std::forward_list<Question>& questions) {
  const std::lock_guard lock(inbox);
  if (inbox.is_inherited || inbox.runner == nullptr || (inbox.loop != nullptr) != of_loops) return;
  if (root != nullptr && inbox.root != root) return;
  if (of_loops && inbox.loop->counts.live() == 0 && inbox.arrivals.empty()) return;
  Question& question = questions.emplace_front(inbox);
  if (inbox.is_running && inbox.loop != current_loop()) return inbox.post(question);
  question.answer();
}

}  // namespace

Snapshot Snapshot::take(const Inbox* root) {
  // Executors first, so that a task which a loop takes meanwhile is seen twice and not missed.
  std::forward_list<Question> questions;
  for (const bool of_loops : {false, true}) {
    for (Inbox* inbox = Inbox::first(); inbox != nullptr; inbox = inbox->next())
      ask(*inbox, root, of_loops, questions);
  }

  Snapshot snapshot;
  const Deadline deadline = now() + time_to_answer;
  for (Question& question : questions) {
    for (Backoff backoff; question.is_pending() && now() < deadline; backoff.pause()) {
      // That loop may be asking this one.
      if (current_task() != nullptr) do_remote_work(*current_loop());
    }
    if (question.take_back()) snapshot.silent_loops.push_back(question.loop);
    if (question.ran_out_of_memory) throw std::bad_alloc();
    snapshot.tasks.merge(question.tasks);  // the latest question comes first, and wins
  }
  return snapshot;
}

}  // namespace xtc::core
