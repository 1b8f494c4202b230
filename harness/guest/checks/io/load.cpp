// Many descriptors, busy ones and idle ones.
#include <deque>
#include <list>
#include <vector>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

// More than a batch of events or a submission queue holds.
constexpr int many = 600;

std::deque<Link> many_links(Form form) {
  allow_descriptors(2 * many + 100);
  std::deque<Link> links;
  for (int count = 0; count < many; ++count) links.emplace_back(form);
  return links;
}

std::vector<Task<>> for_each_link(const std::deque<Link>& links,
                                  const std::function<void(const Link&)>& body) {
  std::vector<Task<>> tasks;
  tasks.reserve(links.size());
  for (const Link& link : links) tasks.push_back(spawn([&link, body] { body(link); }));
  return tasks;
}

std::string greeting(const Link& link) { return std::to_string(link.ours.fd()); }

CHECK("io/many-ready", "More descriptors than one batch holds become ready at once",
      .per_poller = true, .slow = true) {
  in_each_form([](Form form) {
    const std::deque<Link> links = many_links(form);
    auto readers = for_each_link(
        links, [](const Link& link) { REQUIRE_EQ(link.ours.receive(), greeting(link)); });
    settle();
    for (const Link& link : links) plain_send(link.theirs.fd(), greeting(link));
    for (Task<>& reader : readers) reader.get();
  });
}

// A step task that makes all its requests before the loop can poll.
struct Burst {
  static int step(xtc_task_t* self, void* burst) {
    auto& requests = static_cast<Burst*>(burst)->unfinished;
    int answer = XTC_TASK_DONE;
    for (auto request = requests.begin(); request != requests.end();) {
      const int status = xtc_io_step(self, &*request);
      REQUIRE_GE(status, XTC_TASK_DONE);
      request = status == XTC_TASK_DONE ? requests.erase(request) : std::next(request);
      answer = std::max(answer, status);
    }
    return answer;
  }

  std::list<xtc_io_request_t> unfinished;
};

CHECK("io/full-queue", "More waits and cancels in one turn than a poller can queue",
      .per_poller = true, .slow = true) {
  in_each_form([](Form form) {
    const std::deque<Link> links = many_links(form);
    for (const Link& link : links) link.theirs.send("w");
    for (const Link& link : links) REQUIRE_EQ(link.ours.receive(), "w");
    Burst burst;
    std::vector<char> got(many);
    for (size_t index = 0; index < links.size(); ++index) {
      burst.unfinished.push_back(links[index].ours.request(XTC_IO_OP_READ, &got[index]));
    }
    char mark = 'm';
    for (const Link& link : links) {
      burst.unfinished.push_back(link.theirs.request(XTC_IO_OP_WRITE, &mark));
    }
    xtc_task_t* task = nullptr;
    REQUIRE_OK(xtc_task_spawn(xtc_loop_current(), Burst::step, &burst, &task));
    REQUIRE_OK(xtc_await(task, nullptr));
    REQUIRE(got == std::vector<char>(many, mark));

    const auto readers = for_each_link(links, [](const Link& link) { link.ours.try_read(); });
    settle();
    for (const Task<>& reader : readers) reader.cancel();
  });
}

CHECK("io/flood", "Many readers each get a large amount at once", .per_poller = true) {
  in_each_form([](Form form) {
    const std::string bytes = pattern(60'000);
    std::deque<Link> links;
    for (int count = 0; count < 40; ++count) links.emplace_back(form);
    auto readers = for_each_link(links, [&](const Link& link) {
      REQUIRE(link.ours.receive_exactly(bytes.size()) == bytes);
    });
    settle();
    for (const Link& link : links) link.theirs.send(bytes);
    for (Task<>& reader : readers) reader.get();
  });
}

CHECK("io/high-number", "A descriptor above 1,024 works like any other", .per_poller = true) {
  allow_descriptors(1200);
  std::vector<int> fillers{tcp_socket()};
  while (fillers.back() <= 1024) fillers.push_back(duplicate(fillers.front()));
  in_each_form([](Form form) {
    const Link link(form);
    REQUIRE_GE(link.ours.fd(), 1025);
    Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(), "high"); });
    link.theirs.send("high");
    reader.get();
  });
}

CHECK("io/fairness", "A fiber whose descriptor is always ready lets the others run",
      .per_poller = true) {
  in_each_form([](Form form) {
    constexpr size_t backlog = 2000;
    const Link busy(form);
    const Link quiet(form);
    size_t taken = 0;
    Task<> other = start([&] {
      quiet.ours.receive();
      REQUIRE_LT(taken, backlog);
    });
    plain_send(busy.theirs.fd(), pattern(backlog));
    plain_send(quiet.theirs.fd(), "x");
    for (; taken < backlog; ++taken) REQUIRE_OK(busy.ours.try_read());
    other.get();
  });
}

CHECK("io/idle", "An idle loop uses no processor, whatever its descriptors are left with",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link waiting(form);
    const Link unread(form);
    Link hung_up(form);
    const Link writable(form);
    const Task<> waiter = start([&] { waiting.ours.try_read(); });
    REQUIRE_EQ(unread.ours.try_read(millisecond), XTC_E_AGAIN);
    REQUIRE_EQ(hung_up.ours.try_read(millisecond), XTC_E_AGAIN);
    uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(writable.ours.fd(), XTC_IO_WRITABLE, no_timeout, &events));
    unread.theirs.send("nobody reads this");
    REQUIRE_OK(hung_up.theirs.close());
    require_idle();
  });
}

}  // namespace
}  // namespace xtc::guest::io
