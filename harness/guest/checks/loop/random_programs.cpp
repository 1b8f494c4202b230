// Plays seeded random programs on a real loop and on the model, in step.
#include "harness/guest/checks/loop/model.hpp"
#include "harness/guest/checks/support.hpp"
#include "harness/guest/checks/support/random.hpp"

namespace xtc::guest {
namespace {

class RandomProgram {
 public:
  explicit RandomProgram(std::uint32_t seed) : seed_(seed), random_(seed) {}

  void play() {
    for (int i = 0; i < 4; ++i) spawn();
    const int code = xtc_loop_run(scene_);
    if (can_go_on()) blame(0, "was in a run that returned with work left");
    const bool is_deadlock = model_.any(State::awaiting) && !waits_for_outside();
    if (code != (is_deadlock ? XTC_E_DEADLK : XTC_OK)) blame(0, "was in a run with a wrong result");
    closing_ = true;
    scene_.close();
    if (live_stacks_ != 0) blame(0, "was in a loop whose end left a fiber not unwound");
  }

 private:
  using State = SchedulerModel::State;
  enum class Kind { fiber, process, step };
  struct Actor {
    Kind kind;
    xtc_task_t* task = nullptr;
    xtc_pid_t pid{};
  };
  static constexpr int most_actors = 14;

  [[noreturn]] void blame(int id, const char* fault) const {
    fail(text("in the program of seed %u, task %d %s", seed_, id, fault));
  }

  void resume(int id) {
    if (const char* fault = model_.resume(id, actors_[id].kind != Kind::step)) blame(id, fault);
  }

  bool can_go_on() const {
    return model_.any(State::running) || model_.any(State::ready) || model_.any(State::sleeping) ||
           model_.any(State::unordered);
  }
  bool waits_for_outside() const {
    return model_.any(State::receiving) || model_.any(State::parked);
  }

  // Only another thread could help now, and the loop would rightly wait for one.
  void stop_if_stuck() {
    if (!can_go_on() && waits_for_outside()) REQUIRE_OK(xtc_loop_stop(scene_));
  }

  void spawn() {
    if (model_.size() == most_actors) return;
    const int id = model_.spawn();
    Actor& actor = actors_[id];
    actor.kind = static_cast<Kind>(random_.below(5) / 2);
    const auto body = [this, id] { return live(id); };
    if (actor.kind == Kind::fiber) actor.task = scene_.any_fiber(body);
    if (actor.kind == Kind::process) actor.pid = scene_.any_process(body, {});
    if (actor.kind == Kind::step) {
      actor.task = scene_.step_task([this, id](xtc_task_t*) { return step(id); });
    }
  }

  int step(int id) {
    resume(id);
    act(id);
    const bool goes_on = !model_[id].cancelled && random_.below(4) != 0;
    if (goes_on) {
      model_.yield(id);
    } else {
      model_.end(id);
    }
    stop_if_stuck();
    return goes_on ? XTC_TASK_RESCHED : XTC_TASK_DONE;
  }

  int live(int id) {
    resume(id);
    ++live_stacks_;
    const OnExit ending{[&] {
      --live_stacks_;
      if (closing_) return;
      resume(id);
      model_.end(id);
      stop_if_stuck();
    }};
    for (int left = random_.below(16); left > 0; --left) {
      if (random_.below(2) == 0) {
        act(id);
      } else {
        wait(id);
      }
    }
    return id;
  }

  // Something that does not suspend.
  void act(int id) {
    const int other = random_.below(model_.size());
    const Actor& actor = actors_[other];
    const bool is_process = actor.kind == Kind::process;
    const bool is_over = model_[other].state == State::ended;
    const int choice = random_.below(8);
    if (choice < 3) return spawn();
    if (is_process && model_[other].state == State::vanishing) return;

    int code = XTC_OK;
    if (choice == 3) {
      model_.cancel(other);
      code = is_process ? xtc_exit_pid(actor.pid, 1) : xtc_cancel(actor.task);
    } else if (is_process) {
      const std::string message = std::to_string(model_.send(other));
      code = xtc_send(actor.pid, message.data(), message.size());
    } else {
      model_.wake(other);
      wake(actor.task);
    }
    if (code != (is_process && is_over ? XTC_E_INVAL : XTC_OK)) blame(id, "got a wrong result");
  }

  void wait(int id) {
    // The model is not told of a wait that a pending cancel ends at once.
    const auto both = [&](auto in_model, auto in_loop) {
      if (!model_[id].cancelled) in_model();
      stop_if_stuck();
      in_loop();
      if (model_[id].cancelled || closing_) blame(id, "ran past a wait after it was cancelled");
      resume(id);
    };
    const int other = random_.below(model_.size());
    const int choice = random_.below(10);
    if (choice == 0) {
      const std::int64_t ns = 1 + random_.below(20'000);
      both([&] { model_.sleep(id, ns); }, [&] { REQUIRE_OK(xtc_proc_sleep(ns)); });
    } else if (choice < 4 && other != id && actors_[other].kind != Kind::process) {
      both([&] { model_.await(id, other); }, [&] { await(id, other); });
    } else if (choice < 6 && actors_[id].kind == Kind::process) {
      int number = 0;
      both([&] { number = model_.receive(id); },
           [&] {
             if (receive_text() != std::to_string(number)) blame(id, "got a wrong message");
           });
    } else if (choice == 6 && actors_[id].kind == Kind::fiber) {
      both([&] { model_.park(id); }, [] { REQUIRE_OK(xtc_park(no_timeout)); });
      model_.unpark(id);
    } else {
      both([&] { model_.yield(id); }, xtc_yield);
    }
  }

  void await(int id, int other) {
    std::intptr_t result = -1;
    const int code = xtc_await(actors_[other].task, &result);
    if (code != (model_[other].cancelled ? XTC_E_ABORTED : XTC_OK) ||
        (code == XTC_OK && actors_[other].kind == Kind::fiber && result != other)) {
      blame(id, "got a wrong result from an await");
    }
  }

  unsigned seed_;
  Random random_;
  SchedulerModel model_;
  Actor actors_[most_actors] = {};
  int live_stacks_ = 0;
  bool closing_ = false;
  Scene scene_;
};

CHECK("loop/random-programs",
      "Random spawns, yields, sleeps, awaits, sends, wakes and cancels run as the model says") {
  const std::uint32_t programs = emulated() ? 20 : 300;
  for (std::uint32_t seed = 1; seed <= programs; ++seed) RandomProgram(seed).play();
}

CHECK("stress/random-programs", "Ten thousand more random programs run as the model says",
      .native_only = true, .slow = true) {
  for (std::uint32_t seed = 1000; seed < 11'000; ++seed) RandomProgram(seed).play();
}

}  // namespace
}  // namespace xtc::guest
