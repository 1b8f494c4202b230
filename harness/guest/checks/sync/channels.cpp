// Channels, select, and a send that waits for room in a mailbox.
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "harness/guest/checks/cxx/support.hpp"

namespace xtc::guest {
namespace {

Stackless<> send_numbers(Channel<int>& channel, int count) {
  for (int number = 0; number < count; ++number) co_await co::send(channel, number);
  channel.close();
}

Stackless<> forward_numbers(Channel<int>& from, Channel<int>& to) {
  for (;;) {
    const std::optional<int> number = co_await co::receive(from);
    if (!number) break;
    co_await co::send(to, *number);
  }
  to.close();
}

CHECK("sync/channel-pipeline", "Items keep their order through fibers, loops and threads") {
  constexpr int count = 100;
  const LoopThread loops[2];
  for (const std::size_t capacity : {0U, 1U, 7U}) {
    Channel<int> first(capacity), second(capacity), third(capacity);
    const Task<> stages[] = {loops[0].spawn(send_numbers(first, count)),
                             loops[1].spawn(forward_numbers(second, third)), loops[0].spawn([&] {
                               while (const auto number = first.receive()) second.send(*number);
                               second.close();
                             })};
    int expected = 0;
    while (const auto number = third.receive()) REQUIRE_EQ(*number, expected++);
    REQUIRE_EQ(expected, count);
  }
}

CHECK("sync/channel-capacity", "A channel holds just its capacity; with 0 a send meets a receive") {
  in_fiber([] {
    for (const int capacity : {0, 1, 5}) {
      Channel<int> channel(static_cast<std::size_t>(capacity));
      REQUIRE(!channel.try_receive());
      REQUIRE_EQ(error_of([&] { channel.receive(100us); }), XTC_E_AGAIN);
      for (int number = 0; number < capacity; ++number) REQUIRE(channel.try_send(number));
      REQUIRE(!channel.try_send(-1));
      REQUIRE_EQ(error_of([&] { channel.send(-1, 100us); }), XTC_E_AGAIN);
      Task<bool> sender = spawn([&] { return channel.send(capacity); });
      let_others_run();
      REQUIRE(!sender.done());
      for (int number = 0; number <= capacity; ++number)
        REQUIRE_EQ(channel.try_receive().value_or(-2), number);
      REQUIRE(sender.get());
    }
  });
}

CHECK("sync/channel-close", "A close ends the waits at both ends, and what was sent is received") {
  in_fiber([] {
    Channel<int> full(1), empty(1);
    REQUIRE(full.send(1));
    Task<bool> sender = spawn([&] { return full.send(2); });
    Task<bool> receiver = spawn([&] { return empty.receive().has_value(); });
    let_others_run();
    blocking([&] { full.close(), empty.close(), empty.close(); });
    REQUIRE(!sender.get());
    REQUIRE(!receiver.get());
    REQUIRE(!empty.send(3) && !empty.try_send(3));
    REQUIRE_EQ(full.receive().value_or(0), 1);
    REQUIRE(!full.receive());
  });
}

// A loop that has long had a channel to itself takes a shorter path through it.
CHECK("sync/channel-one-user", "A channel that one loop has used a lot heeds waiters and a close") {
  in_fiber([] {
    Channel<int> channel(1);
    for (int number = 0; number < 1000; ++number) channel.send(number), channel.receive();

    Task<int> receiver = spawn([&] { return channel.receive().value_or(0); });
    let_others_run();
    REQUIRE(channel.try_send(1));
    REQUIRE(channel.try_send(2));
    REQUIRE_EQ(receiver.get(), 1);

    Task<bool> sender = spawn([&] { return channel.send(3); });
    let_others_run();
    REQUIRE_EQ(channel.try_receive().value_or(0), 2);
    REQUIRE(!channel.try_send(-1));  // the room has gone to the sender
    REQUIRE_EQ(channel.try_receive().value_or(0), 3);
    REQUIRE(sender.get());

    channel.close();
    REQUIRE(!channel.try_send(4));
  });
}

CHECK("sync/copy-sizes", "A channel, a message and a group's child get every byte, at any size") {
  in_process([] {
    static std::string sent;
    for (std::size_t size = 1; size <= 40; ++size) {
      // No byte is what the size before left in its place.
      sent.clear();
      while (sent.size() < size) sent += static_cast<char>(size + 3 * sent.size());

      xtc_channel_t* channel = nullptr;
      std::string got(size + 1, '\xff');
      REQUIRE_OK(xtc_channel_init(&channel, size, 1));
      REQUIRE_OK(xtc_channel_send(channel, sent.data(), 0));
      REQUIRE_OK(xtc_channel_receive(channel, got.data(), 0));
      REQUIRE_OK(xtc_channel_fini(channel));
      REQUIRE(got == sent + '\xff');

      send(self(), sent);
      REQUIRE(receive_text() == sent);

      TaskGroup group;
      const auto child = [](void* copy) {
        REQUIRE_EQ(std::memcmp(copy, sent.data(), sent.size()), 0);
      };
      REQUIRE_OK(xtc_group_spawn_copy(group.native(), child, sent.data(), size));
      group.wait();
    }
  });
}

CHECK("sync/channel-items", "A move-only item moves only if it is sent, and is destroyed once") {
  struct alignas(128) Parcel {
    explicit Parcel(std::shared_ptr<int> its_token) : token(std::move(its_token)) {}
    Parcel(Parcel&& other) noexcept : token(std::move(other.token)) {}
    std::shared_ptr<int> token;
  };
  const auto token = std::make_shared<int>();
  in_fiber([&] {
    Channel<Parcel> channel(2);
    for (int count = 0; count < 2; ++count) REQUIRE(channel.send(Parcel(token)));
    // NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move): that is the promise
    Parcel kept(token);
    REQUIRE(!channel.try_send(std::move(kept)));
    REQUIRE(!with_timeout(100us, [&] { channel.send(std::move(kept)); }));
    select(on_send(channel, std::move(kept), [](bool) { fail("it sent to a full channel"); }),
           on_timeout(0s, [] {}));
    REQUIRE(channel.receive()->token == token);
    channel.close();
    REQUIRE(!channel.send(std::move(kept)));
    REQUIRE(kept.token == token);
    // NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    REQUIRE_EQ(token.use_count(), 3);
  });
  REQUIRE_EQ(token.use_count(), 1);
}

// One of each kind of case, of which none is ready at first.
struct Choice : Connection {
  auto receiving() {
    return on_receive(in, [this](std::optional<int> item) { log("got", item.value_or(-1)); });
  }
  auto sending() {
    return on_send(out, 7, [this](bool sent) { log(sent ? "sent" : "closed"); });
  }
  auto reading() {
    return on_readable(ours, [this] {
      char byte[1];
      log("read", static_cast<long long>(ours.read(byte, 0s)));
    });
  }
  auto ending() {
    return on_end(task, [this] { log("ended"); });
  }
  auto timing_out(Timeout timeout) {
    return on_timeout(timeout, [this] { log("late"); });
  }
  void choose(Timeout timeout) {
    select(receiving(), sending(), reading(), ending(), timing_out(2h), timing_out(timeout));
  }
  Stackless<> choose_stackless(Timeout timeout) {
    co_await co::select(receiving(), sending(), reading(), ending(), timing_out(timeout));
  }

  Log log;
  Channel<int> in, out;
  Semaphore end{0};
  Task<> task = spawn([this] { end.acquire(); });
};

CHECK("sync/select", "A select runs the one handler whose case came, for every kind of caller",
      .per_poller = true) {
  in_fiber([] {
    for (const std::string_view caller : {"fiber", "stackless", "thread"}) {
      stage(caller);
      Choice choice;
      const auto after = [&](Timeout timeout, auto event) {
        const auto choose = [&] { choice.choose(timeout); };
        Task<> chooser = caller == "stackless" ? spawn(choice.choose_stackless(timeout))
                         : caller == "fiber"   ? spawn(choose)
                                               : spawn([&] { blocking(choose); });
        let_others_run();
        event();
        chooser.get();
      };
      after(0s, [] {});
      after(200us, [] {});
      after(1h, [&] { choice.in.send(5); });
      after(forever, [&] { REQUIRE_EQ(choice.out.receive().value_or(0), 7); });
      after(forever, [&] { choice.theirs.write("x"); });
      after(forever, [&] { choice.end.release(); });
      REQUIRE_EQ(choice.log, "late late got5 sent read1 ended");
      REQUIRE(!choice.in.try_send(1) && !choice.out.try_receive());
    }
  });
}

CHECK("sync/select-takes-turns", "Ready cases take turns, however many, and only one takes") {
  constexpr std::size_t count = 40;
  std::vector<xtc_sem_t> sems(count);
  std::vector<xtc_case_t> cases;
  for (xtc_sem_t& sem : sems) {
    REQUIRE_OK(xtc_sem_release(&sem, 3));
    cases.push_back(xtc_on_acquire(&sem));
  }
  std::vector<std::size_t> wins(count);
  in_fiber([&] {
    for (std::size_t round = 0, chosen = 0; round < 2 * count; ++round) {
      REQUIRE_OK(xtc_select(cases.data(), count, &chosen, no_timeout));
      REQUIRE_EQ(wins[chosen]++, round / count);
    }
  });
  for (xtc_sem_t& sem : sems) {
    REQUIRE_OK(xtc_sem_acquire(&sem, 0));
    REQUIRE_EQ(xtc_sem_acquire(&sem, 0), XTC_E_AGAIN);
  }
}

CHECK("sync/select-both-ends", "A select on both ends of a channel meets another, not itself") {
  in_fiber([] {
    Channel<int> channel;
    Log log;
    const auto either = [&](int item, Timeout timeout) {
      select(on_send(channel, item, [&](bool) { log("sent"); }),
             on_receive(channel, [&](std::optional<int>) { log("got"); }),
             on_timeout(timeout, [&] { log("alone"); }));
    };
    either(0, 200us);
    Task<> other = spawn([&] { either(1, forever); });
    either(2, forever);
    other.get();
    const std::string_view words = log;
    REQUIRE(words == "alone sent got" || words == "alone got sent");
  });
}

Stackless<> take_messages(Log& log) {
  const Message picked = co_await co::receive_if([](std::string_view text) { return text == "b"; });
  log(picked.text());
  for (int count = 0; count < 3; ++count) {
    const Message message = co_await co::receive();
    log(message.text());
  }
  const Message none = co_await co::receive(100us);
  REQUIRE(!none);
  xtc::exit(7);
  co_await co::yield();
  fail("a stackless process ran on after its exit");
}

Stackless<> send_last(Pid to) { co_await co::send(to, "d"); }

CHECK("sync/stackless-process",
      "A coroutine can be a process, and senders wait their turn for room") {
  in_process([] {
    Log log;
    const Pid pid = spawn_process(this_loop(), take_messages(log), {nullptr, 2});
    monitor(pid);
    for (const char* word : {"a", "b", "c"}) send(pid, word, forever);
    spawn(send_last(pid)).get();
    REQUIRE_EQ(receive_reason(xtc_down_decode, pid), 7);
    REQUIRE_EQ(log, "b a c d");
  });
}

CHECK("sync/room-never-comes", "A wait for room fails when the process ends, or is the sender") {
  in_process(
      [] {
        send(self(), "a");
        REQUIRE_EQ(error_of([] { send(self(), "b", forever); }), XTC_E_DEADLK);
        const Pid pid = spawn_process(this_loop(), [] { sleep_for(1h); }, {nullptr, 1});
        send(pid, "a");
        Task<int> sender = spawn([&] { return xtc_send_wait(pid, "b", 1, no_timeout); });
        let_others_run();
        xtc::exit(pid, 1);
        REQUIRE_EQ(sender.get(), XTC_E_INVAL);
      },
      {nullptr, 1});
}

}  // namespace
}  // namespace xtc::guest
