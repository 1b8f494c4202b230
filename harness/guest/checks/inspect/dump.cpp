// xtc_dump, and what a deadlock says. ci/steps/debugging has what takes time or needs a debugger.
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest::inspect {
namespace {

std::string hex(const void* pointer) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%" PRIxPTR, reinterpret_cast<std::uintptr_t>(pointer));
  return text;
}

std::string label(const Task<>& task, const std::string& name) {
  return "task " + hex(task.native()) + " \"" + name + '"';
}

// Dumps through a socket, which every system has.
class Dumper {
 public:
  std::string operator()() const {
    for (;;) {
      const int status = xtc_dump(writer_.fd());
      writer_.write("$");
      std::string text;
      for (char room[512]; !text.ends_with('$');) text.append(room, reader_.read(room));
      text.pop_back();
      if (status == XTC_E_AGAIN) continue;  // the machine is busy
      REQUIRE_EQ(status, XTC_OK);
      return text;
    }
  }

 private:
  Socket listener_ = Socket::listen("127.0.0.1", 0);
  Socket writer_ = Socket::connect("127.0.0.1", listener_.port());
  Socket reader_ = listener_.accept();
};

// What follows the name on the line of the one task that has it.
std::string about(const std::string& dump, const std::string& name) {
  const std::string key = " \"" + name + "\" (";
  const std::size_t found = dump.find(key);
  if (found == std::string::npos || found != dump.rfind(key)) return "not once in: " + dump;
  const std::size_t start = found + key.size() - 1;
  return dump.substr(start, dump.find('\n', start) - start);
}

std::string on(const LoopRef& loop, const char* form = "stackful") {
  return std::string("(") + form + ", loop " + hex(loop.native()) + ") ";
}

std::string what_of(auto call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == XTC_E_DEADLK) return error.what();
  }
  return "no deadlock";
}

Stackless<> take_one(Channel<int>& channel) { co_await co::receive(channel); }
Stackless<> sleep_long() { co_await co::sleep_for(1h); }

CHECK("inspect/waits", "xtc_dump says what each task waits for, and who holds a mutex") {
  const Dumper dump;
  Channel<int> empty;
  Channel<int> full;
  Mutex mutex;
  const Socket listener = Socket::listen("127.0.0.1", 0);
  const Loop loop;
  const Task<> holder = loop.spawn({.name = "holder"}, [&] {
    const std::lock_guard lock(mutex);
    park();
  });
  const Task<> others[] = {
      loop.spawn({.name = "locker"}, [&] { const std::lock_guard lock(mutex); }),
      loop.spawn({.name = "awaiter"}, [&] { holder.wait(); }),
      loop.spawn({.name = "sender"}, [&] { full.send(1); }),
      loop.spawn({.name = "acceptor"}, [&] { listener.accept(); }),
      loop.spawn({.name = "sleeper"}, [] { sleep_for(1h); }),
      loop.spawn({.name = "receiver"}, take_one(empty)),
      loop.spawn({.name = "dreamer"}, sleep_long()),
  };
  Task<> ended = loop.spawn({.name = "ended"}, [] {});
  ended.wait();
  const Task<> fresh = loop.spawn({.name = "fresh"}, [] {});

  const std::string text = dump();
  const std::string waits = on(loop) + "waits for ";
  REQUIRE_EQ(about(text, "holder"), waits + "its waker");
  REQUIRE_EQ(about(text, "locker"),
             waits + "mutex " + hex(&mutex) + ", held by " + label(holder, "holder"));
  REQUIRE_EQ(about(text, "awaiter"), waits + label(holder, "holder"));
  REQUIRE_EQ(about(text, "sender"), waits + "room in channel " + hex(full.native()));
  REQUIRE_EQ(about(text, "acceptor"), waits + "descriptor " + std::to_string(listener.fd()));
  REQUIRE_EQ(about(text, "sleeper"), waits + "a timer");
  REQUIRE_EQ(about(text, "receiver"),
             on(loop, "stackless") + "waits for an item from channel " + hex(empty.native()));
  REQUIRE_EQ(about(text, "dreamer"), on(loop, "stackless") + "waits for a timer");
  REQUIRE_EQ(about(text, "fresh"), on(loop) + "has not started");
  REQUIRE(text.find("ended") == std::string::npos);
}

CHECK("inspect/from-a-fiber", "A fiber's dump has itself running, and a name keeps to its line") {
  const Dumper dump;
  const Loop loop;
  const Task<> yielder = loop.spawn({.name = "a\n\"b"}, [] {
    for (;;) yield();
  });
  const std::string text = loop.spawn({.name = "self"}, [&] { return dump(); }).get();
  REQUIRE_EQ(about(text, "self"), on(loop) + "is running");
  REQUIRE_EQ(about(text, "a?\\\"b"), on(loop) + "is ready to run");
  REQUIRE_EQ(xtc_dump(-1), XTC_E_INVAL);
}

CHECK("inspect/executor", "A dump has unstarted tasks, and two loops can ask each other at once") {
  const Dumper dumps[2];
  const Executor executor(2);
  const Task<> unstarted = executor.spawn({.name = "early"}, [] {});
  REQUIRE_EQ(about(dumps[0](), "early"), "(stackful, no loop yet) has not started");

  const std::string names[] = {"first", "second"};
  std::string texts[2];
  std::atomic<int> arrivals = 0;
  const auto meet = [&](int count) {
    for (++arrivals; arrivals < count;) sleep_for(100us);
  };
  for (const int i : {0, 1}) {
    const auto body = [&, i] {
      meet(2);
      texts[i] = dumps[i]();
      meet(4);
    };
    executor.loop(i).spawn({.name = names[i].c_str()}, body).detach();
  }
  executor.run();
  for (const int i : {0, 1}) {
    REQUIRE_EQ(about(texts[i], names[i]), on(executor.loop(i)) + "is running");
    REQUIRE(about(texts[1 - i], names[i]).starts_with(on(executor.loop(i))));
  }
}

CHECK("inspect/deadlock", "A deadlock names its cycle first, or the chain from the awaited task") {
  const Loop loop;
  Task<> a;
  Task<> b;
  const Task<> bystander = loop.spawn({.name = "c"}, [&] { a.wait(); });
  a = loop.spawn({.name = "a"}, [&] { b.wait(); });
  b = loop.spawn({.name = "b"}, [&] { a.wait(); });
  const std::string cycle = label(a, "a") + " waits for " + label(b, "b") + "; " + label(b, "b") +
                            " waits for " + label(a, "a");
  const std::string outside = label(bystander, "c") + " waits for " + label(a, "a");
  REQUIRE_EQ(what_of([&] { loop.run(); }), "deadlock: " + cycle + "; " + outside);
  REQUIRE_EQ(what_of([&] { bystander.wait(); }), "deadlock: " + outside + "; " + cycle);

  std::vector<Task<>> crowd(20);
  for (Task<>& task : crowd) task = loop.spawn([&] { a.wait(); });
  const std::string crowded = what_of([&] { loop.run(); });
  REQUIRE(crowded.starts_with("deadlock: " + cycle) && crowded.ends_with("; and 15 more"));

  char cut[6];
  REQUIRE_EQ(xtc_explain_deadlock(loop.native(), nullptr, cut, sizeof cut), XTC_OK);
  REQUIRE_EQ(std::string(cut), "deadl");
  REQUIRE_EQ(xtc_explain_deadlock(nullptr, nullptr, cut, sizeof cut), XTC_E_INVAL);
  a.cancel();

  Task<> self;
  std::string own;
  self = loop.spawn({.name = "self"}, [&] { own = what_of([&] { self.wait(); }); });
  loop.run();
  REQUIRE_EQ(own, "deadlock: " + label(self, "self") + " waits for itself");
}

CHECK("inspect/deadlock-across-loops",
      "An executor's deadlock names its own tasks, and no others") {
  const Loop elsewhere;
  const Task<> stranger = elsewhere.spawn({.name = "stranger"}, [] {});
  const Executor executor(2);
  Task<> a;
  Task<> b;
  a = executor.loop(0).spawn({.name = "a"}, [&] { b.wait(); });
  b = executor.loop(1).spawn({.name = "b"}, [&] { a.wait(); });
  const std::string a_to_b = label(a, "a") + " waits for " + label(b, "b");
  const std::string b_to_a = label(b, "b") + " waits for " + label(a, "a");
  const std::string text = what_of([&] { executor.run(); });
  a.cancel();
  executor.run();
  REQUIRE(text == "deadlock: " + a_to_b + "; " + b_to_a ||
          text == "deadlock: " + b_to_a + "; " + a_to_b);
}

}  // namespace
}  // namespace xtc::guest::inspect
