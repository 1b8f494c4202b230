// What holds for each thing that can be waited for, and for each kind of caller, through the C API.
#include <functional>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

// It has nothing at first, and `give` adds one unit: a lock, a permit, an item or room for one.
struct Source {
  const char* name;
  std::function<int(std::int64_t)> take;
  xtc_case_t on_take;
  std::function<int()> give;
  std::function<int()> fini;
  std::function<int()> try_take_all = [this] { return take(0); };

  bool has_unit() const { return try_take_all() == XTC_OK; }
};
using SourceTest = std::function<void(const Source&)>;

void with_mutex(bool shared, const SourceTest& test) {
  xtc_mutex_t mutex{};
  REQUIRE_OK(xtc_mutex_lock(&mutex, 0));
  test({shared ? "a shared lock" : "a lock",
        [&](std::int64_t ns) {
          return (shared ? xtc_mutex_lock_shared : xtc_mutex_lock)(&mutex, ns);
        },
        (shared ? xtc_on_lock_shared : xtc_on_lock)(&mutex),
        [&] { return xtc_mutex_unlock(&mutex); }, [&] { return xtc_mutex_fini(&mutex); },
        [&] { return xtc_mutex_lock(&mutex, 0); }});
  REQUIRE_OK(xtc_mutex_fini(&mutex));
}

void with_semaphore(const SourceTest& test) {
  xtc_sem_t sem{};
  test({"a permit", [&](std::int64_t ns) { return xtc_sem_acquire(&sem, ns); },
        xtc_on_acquire(&sem), [&] { return xtc_sem_release(&sem, 1); },
        [&] { return xtc_sem_fini(&sem); }});
  REQUIRE_OK(xtc_sem_fini(&sem));
}

void with_channel(bool full, const SourceTest& test) {
  xtc_channel_t* channel = nullptr;
  REQUIRE_OK(xtc_channel_init(&channel, 3, 1));
  const char item[3] = "ab";
  char out[3] = "";
  const auto send = [&](std::int64_t ns = 0) { return xtc_channel_send(channel, item, ns); };
  const auto receive = [&](std::int64_t ns = 0) { return xtc_channel_receive(channel, out, ns); };
  const auto fini = [&] { return xtc_channel_fini(channel); };
  if (full) {
    REQUIRE_OK(send());
    test({"room in a channel", send, xtc_on_send(channel, item), receive, fini});
  } else {
    test({"an item", receive, xtc_on_receive(channel, out), send, fini});
  }
  REQUIRE_EQ(out, item);
  REQUIRE_OK(fini());
}

void with_mailbox(const SourceTest& test) {
  const xtc_pid_t owner = xtc_self();
  send_text(owner, "m");
  test({"room in a mailbox", [&](std::int64_t ns) { return xtc_send_wait(owner, "m", 1, ns); },
        xtc_on_room(owner, "m", 1), [] { return receive_text(0) == "m" ? XTC_OK : XTC_E_AGAIN; },
        nullptr});
  receive_text(0);
}

enum class Style { call, select, step };
enum class Place { same_loop, other_loop, thread };

struct Caller {
  Task<int> start(const Source& source, std::int64_t timeout, int& took) const;

  Style style;
  Place place;
  const LoopThread& other;
};

// `took` is set before any cancel can land.
int take_in_call(Style style, const Source& source, std::int64_t timeout, int& took) {
  xtc_sem_t never{};
  const xtc_case_t cases[] = {xtc_on_acquire(&never), source.on_take};
  std::size_t chosen = 9;
  const int status =
      style == Style::call ? source.take(timeout) : xtc_select(cases, 2, &chosen, timeout);
  if (style == Style::select) REQUIRE_EQ(chosen, status == XTC_OK ? 1 : 2);
  took += status == XTC_OK;
  return status;
}

Stackless<int> take_in_step(const Source& source, std::int64_t timeout, int& took) {
  if (xtc_task_wait(&source.on_take, 1, timeout) == XTC_TASK_PENDING) co_await co::yield();
  const int status = xtc_task_waited(nullptr);
  took += status == XTC_OK;
  co_return status;
}

// A task has begun to wait when this returns; a thread probably has.
Task<int> Caller::start(const Source& source, std::int64_t timeout, int& took) const {
  const auto call = [&, timeout] { return take_in_call(style, source, timeout, took); };
  const LoopRef loop = place == Place::other_loop ? LoopRef(other.native()) : this_loop();
  Task<int> task = style == Style::step     ? loop.spawn(take_in_step(source, timeout, took))
                   : place == Place::thread ? loop.spawn([call] { return blocking(call); })
                                            : loop.spawn(call);
  // Twice, since a wait may give way once before it begins.
  for (int turn = 0; turn < 2; ++turn) loop.spawn([] {}).get();
  if (place == Place::thread) sleep_for(300us);
  return task;
}

void for_each_wait(std::initializer_list<Place> places,
                   const std::function<void(const Source&, const Caller&)>& test) {
  const LoopThread other;
  const auto each_source = [&](const Caller& caller) {
    const SourceTest staged = [&](const Source& source) {
      constexpr const char* styles[] = {"call", "select", "step"};
      constexpr const char* where[] = {"the same loop", "another loop", "a plain thread"};
      stage(text("a %s on %s waits for %s", styles[static_cast<int>(caller.style)],
                 where[static_cast<int>(caller.place)], source.name));
      test(source, caller);
    };
    for (const bool variant : {false, true}) {
      with_mutex(variant, staged);
      with_channel(variant, staged);
    }
    with_semaphore(staged);
    with_mailbox(staged);
  };
  in_process(
      [&] {
        for (const Place place : places) {
          for (const Style style : {Style::call, Style::select, Style::step}) {
            if (place != Place::thread || style != Style::step) each_source({style, place, other});
          }
        }
      },
      {.name = nullptr, .mailbox_cap = 1});
}

CHECK("sync/hand-over",
      "Each kind of caller waits for a lock, permit, item or room, and gets one") {
  for_each_wait({Place::same_loop, Place::other_loop, Place::thread},
                [](const Source& source, const Caller& caller) {
                  int took = 0;
                  Task<int> task = caller.start(source, no_timeout, took);
                  REQUIRE(!task.done());
                  REQUIRE_OK(source.give());
                  REQUIRE_OK(task.get());
                  REQUIRE(!source.has_unit());
                });
}

CHECK("sync/timeout-takes-nothing", "A wait that times out is never short, and takes nothing") {
  for_each_wait({Place::same_loop, Place::other_loop, Place::thread},
                [](const Source& source, const Caller& caller) {
                  int took = 0;
                  const std::int64_t before = xtc_now_ns();
                  REQUIRE_EQ(caller.start(source, 200 * microsecond, took).get(), XTC_E_AGAIN);
                  REQUIRE_GE(xtc_now_ns() - before, 200 * microsecond);
                  REQUIRE_OK(source.give());
                  REQUIRE(source.has_unit());
                });
}

CHECK("sync/cancel-takes-nothing", "What comes after a waiter's cancel is left for the next") {
  for_each_wait({Place::same_loop, Place::other_loop},
                [](const Source& source, const Caller& caller) {
                  int took = 0;
                  const Task<int> task = caller.start(source, hour, took);
                  task.cancel();
                  if (caller.place == Place::other_loop) task.wait();
                  REQUIRE_OK(source.give());
                  task.wait();
                  REQUIRE_EQ(took, 0);
                  REQUIRE(source.has_unit());
                });
}

CHECK("sync/cancel-after-hand-over",
      "A waiter that is cancelled too late still learns what it got") {
  for_each_wait({Place::same_loop, Place::other_loop},
                [](const Source& source, const Caller& caller) {
                  int took = 0;
                  const Task<int> task = caller.start(source, no_timeout, took);
                  REQUIRE_OK(source.give());
                  task.cancel();
                  task.wait();
                  REQUIRE_EQ(took, 1);
                  REQUIRE(!source.has_unit());
                });
}

CHECK("sync/fini-with-waiters", "What has waiters refuses to be freed, and goes on working") {
  for_each_wait({Place::same_loop, Place::other_loop},
                [](const Source& source, const Caller& caller) {
                  int took = 0;
                  Task<int> task = caller.start(source, no_timeout, took);
                  if (source.fini) REQUIRE_EQ(source.fini(), XTC_E_INVAL);
                  REQUIRE_OK(source.give());
                  REQUIRE_OK(task.get());
                });
}

CHECK("sync/wrong-context", "A step task or a timer's callback may try, but not wait") {
  for_each_wait({Place::same_loop}, [](const Source& source, const Caller& caller) {
    int tries = 0;
    const auto attempt = [&] {
      const Style style = caller.style == Style::step ? Style::call : caller.style;
      std::size_t chosen = 0;
      int took = 0;
      REQUIRE_EQ(source.take(no_timeout), XTC_E_INVAL);
      REQUIRE_EQ(xtc_select(&source.on_take, 1, &chosen, hour), XTC_E_INVAL);
      REQUIRE_EQ(take_in_call(style, source, 0, took), XTC_E_AGAIN);
      REQUIRE_EQ(xtc_with_timeout(hour, idle_call, nullptr), XTC_E_INVAL);
      ++tries;
      return XTC_TASK_DONE;
    };
    here().timer(0, attempt);
    here().step_task([&](xtc_task_t*) { return attempt(); });
    while (tries < 2) yield();
    REQUIRE_EQ(xtc_task_wait(&source.on_take, 1, no_timeout), XTC_E_INVAL);
    REQUIRE_OK(source.give());
    REQUIRE(source.has_unit());
  });
}

CHECK("sync/bad-arguments", "Null objects, impossible sizes and cases that are none are refused") {
  xtc_channel_t* channel = nullptr;
  xtc_mutex_t mutex{};
  xtc_cond_t cond{};
  xtc_sem_t sem{};
  xtc_group_t group;
  int item = 0;
  std::size_t chosen = 0;
  const xtc_item_type_t misaligned{6, 4, nullptr, nullptr};
  const xtc_case_t none = xtc_on_lock(nullptr);
  const auto call = [](void*) { return 0; };
  const xtc_case_t with_notify[] = {xtc_on_acquire(&sem), xtc_on_notify(&cond, call, nullptr)};
  const xtc_case_t with_call[] = {xtc_on_acquire(&sem), xtc_on_blocking(call, nullptr, nullptr)};
  int position = 0;
  for (const int status : {xtc_mutex_lock(nullptr, 0),
                           xtc_mutex_unlock(nullptr),
                           xtc_mutex_fini(nullptr),
                           xtc_mutex_unlock(&mutex),
                           xtc_mutex_unlock_shared(&mutex),
                           xtc_cond_notify_one(nullptr),
                           xtc_cond_wait(&cond, &mutex, hour),
                           xtc_cond_wait(&cond, nullptr, hour),
                           xtc_cond_wait(nullptr, &mutex, hour),
                           xtc_sem_acquire(nullptr, 0),
                           xtc_sem_release(nullptr, 1),
                           xtc_channel_init(nullptr, 1, 1),
                           xtc_channel_init(&channel, 0, 1),
                           xtc_channel_init_with(&channel, &misaligned, 1),
                           xtc_channel_send(nullptr, &item, 0),
                           xtc_channel_receive(nullptr, &item, 0),
                           xtc_channel_close(nullptr),
                           xtc_channel_fini(nullptr),
                           xtc_group_init(&group, nullptr),
                           xtc_group_init_exec(&group, nullptr),
                           xtc_group_wait(nullptr, 0),
                           xtc_group_spawn(nullptr, idle_call, nullptr, nullptr),
                           xtc_local_set(0, &item, nullptr),
                           xtc_select(&none, 1, &chosen, 0),
                           xtc_select(nullptr, 1, &chosen, 0),
                           xtc_select(with_notify, 1, nullptr, 0),
                           xtc_select(with_notify, 2, &chosen, hour),
                           xtc_select(with_call, 2, &chosen, hour),
                           xtc_with_timeout(hour, nullptr, nullptr)}) {
    stage(text("call %d", ++position));
    REQUIRE_EQ(status, XTC_E_INVAL);
  }
  REQUIRE_EQ(xtc_channel_init(&channel, 16, SIZE_MAX / 16 + 2), XTC_E_RANGE);
  REQUIRE_OK(xtc_sem_release(&sem, PTRDIFF_MAX));
  REQUIRE_EQ(xtc_sem_release(&sem, 1), XTC_E_RANGE);
  REQUIRE_EQ(error_of([] { const Semaphore negative(-1); }), XTC_E_RANGE);
}

template <class Object, class... Arguments>
void destroy_under_waiter(const char* name, void (*wait)(Object&), Arguments... arguments) {
  expect_death({text("xtc: %s was destroyed while it has waiters", name)});
  in_fiber([&] {
    Object object(arguments...);
    for (int waiter = 0; waiter < 2; ++waiter) spawn([&] { wait(object); }).detach();
    yield();
  });
}

CHECK("sync/mutex-destroyed", "Destroying a mutex that has waiters ends the program, and says so") {
  destroy_under_waiter<Mutex>("a mutex", [](Mutex& mutex) { mutex.lock(); });
}

CHECK("sync/channel-destroyed", "So does destroying a channel that has waiters") {
  destroy_under_waiter<Channel<int>>("a channel", [](Channel<int>& items) { items.receive(); });
}

CHECK("sync/semaphore-destroyed", "So does destroying a semaphore that has waiters") {
  destroy_under_waiter<Semaphore>("a semaphore", [](Semaphore& sem) { sem.acquire(); }, 0);
}

CHECK("sync/condition-destroyed", "So does destroying a condition variable that has waiters") {
  destroy_under_waiter<ConditionVariable>("a condition variable", [](ConditionVariable& condition) {
    Mutex mutex;
    std::unique_lock held(mutex);
    condition.wait(held);
  });
}

}  // namespace
}  // namespace xtc::guest
