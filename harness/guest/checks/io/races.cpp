// Timeouts and cancels that meet a completion.
#include <algorithm>
#include <thread>

#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/timeout-race", "No byte is lost when a timeout and the bytes come together",
      .per_poller = true) {
  in_each_form([](Form form) {
    constexpr size_t total = 300;
    const std::string bytes = pattern(total);
    const Pair pair = stream_pair();
    const End ours(pair.a, form);
    const End theirs(pair.b, Form::raw);
    std::string got;
    const auto read_within = [&](int64_t timeout) {
      char byte = 0;
      size_t done = 0;
      const int status = ours.read(&byte, 1, done, timeout);
      REQUIRE_EQ(status, done == 1 ? XTC_OK : XTC_E_AGAIN);
      got.append(done, byte);
    };

    // The thread is held up until the deadline has passed and the byte is there.
    Task<> reader = start([&] { read_within(millisecond); });
    plain_send(theirs.fd(), bytes.substr(0, 1));
    xtc_sleep_ns(3 * millisecond);
    reader.get();

    std::thread sender([&] {
      for (size_t sent = 1; sent < total; ++sent) {
        xtc_sleep_ns(static_cast<int64_t>(sent % 7) * 15'000);
        plain_send(theirs.fd(), bytes.substr(sent, 1));
      }
    });
    for (int64_t turn = 0; got.size() < total; ++turn) read_within(turn % 11 * 10'000);
    sender.join();
    REQUIRE(got == bytes);
  });
}

// A buffer that is marked as its fiber leaves, so that a later write shows.
class Tombstone {
 public:
  struct Use {
    ~Use() { std::ranges::fill(stone.bytes_, mark); }
    Tombstone& stone;
  };

  char* data() { return bytes_; }
  bool intact() const { return std::ranges::count(bytes_, mark) == std::ssize(bytes_); }

 private:
  static constexpr char mark = '#';
  char bytes_[8] = {};
};

// The moments at which a cancel can meet a byte on its way to a reader.
enum class Moment { before_it_is_sent, before_the_poll, once_woken };

void cancel_reader_at(Moment moment, const Link& link) {
  Tombstone buffer;
  Task<> reader;
  // Waits ahead of the reader, so that it runs between the reader's wake and its turn.
  Task<> canceller = start([&] {
    uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(link.ours.fd(), XTC_IO_READABLE, no_timeout, &events));
    reader.cancel();
  });
  reader = start([&] {
    const Tombstone::Use use{buffer};
    size_t done = 0;
    link.ours.read(buffer.data(), 1, done);
    fail("a cancelled reader ran past its read");
  });
  settle();

  if (moment == Moment::before_it_is_sent) {
    reader.cancel();
    reader.wait();
  }
  plain_send(link.theirs.fd(), "x");
  if (moment == Moment::before_the_poll) reader.cancel();
  reader.wait();
  canceller.get();
  settle();
  REQUIRE(reader.cancelled());
  REQUIRE(buffer.intact());
  REQUIRE_EQ(link.ours.receive(), "x");
}

CHECK("io/cancel-race", "A cancelled read takes no byte, and nothing is written to its buffer",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    for (const Moment moment :
         {Moment::before_it_is_sent, Moment::before_the_poll, Moment::once_woken}) {
      cancel_reader_at(moment, link);
    }
  });
}

CHECK("io/cancel-write", "A cancelled write sends nothing from its buffer once that is gone",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    const size_t filled = link.ours.fill();
    Tombstone buffer;
    const Task<> writer = start([&] {
      const Tombstone::Use use{buffer};
      link.ours.send({buffer.data(), 4});
    });
    settle();
    writer.cancel();
    writer.wait();
    link.theirs.receive_exactly(filled);
    settle();
    link.ours.send("!");
    REQUIRE_EQ(link.theirs.receive(), "!");
  });
}

CHECK("io/cancel-accept", "A cancelled accept leaves the connection for the next one",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Bound bound = tcp_listener();
    const End listener(bound.fd, form);
    int accepted = -1;
    const Task<> acceptor = start([&] { listener.accept(accepted); });
    settle();
    const End client(tcp_socket(), Form::raw);
    REQUIRE_EQ(connect(client.fd(), bound.address(), sizeof bound.name), 0);
    acceptor.cancel();
    acceptor.wait();
    REQUIRE_EQ(accepted, -1);
    REQUIRE_OK(listener.accept(accepted));
    plain_close(accepted);
  });
}

}  // namespace
}  // namespace xtc::guest::io
