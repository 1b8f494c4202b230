// Reading and writing.
#include "harness/guest/checks/io/fixture.hpp"

namespace xtc::guest::io {
namespace {

CHECK("io/read", "A read waits for any bytes, takes no more than asked, and gives 0 at the end",
      .per_poller = true) {
  in_each_form([](Form form) {
    Link link(form);
    std::string log;
    Task<> reader = start([&] {
      for (const size_t most : {3, 100, 100, 100}) log += "[" + link.ours.receive(most) + "]";
    });
    settle();
    REQUIRE_EQ(log, "");
    link.theirs.send("hello");
    REQUIRE_OK(link.theirs.close());
    reader.get();
    REQUIRE_EQ(log, "[hel][lo][][]");
  });
}

CHECK("io/timeout", "A transfer that runs out of time is not early, and says how much went",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    REQUIRE_EQ(link.ours.try_read(0), XTC_E_AGAIN);
    const int64_t before = xtc_now_ns();
    REQUIRE_EQ(link.ours.try_read(5 * millisecond), XTC_E_AGAIN);
    REQUIRE_GE(xtc_now_ns() - before, 5 * millisecond);

    const size_t sent = link.ours.fill();
    REQUIRE(link.theirs.receive_exactly(sent) == pattern(sent));
    REQUIRE_EQ(link.theirs.try_read(2 * millisecond), XTC_E_AGAIN);
  });
}

CHECK("io/no-wait", "A timeout of 0 finds what has arrived, and lets no other fiber run",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    const Task<> sender = spawn([&] { link.theirs.send("a"); });
    REQUIRE_EQ(link.ours.receive(), "a");
    settle();

    bool ran = false;
    const Task<> other = spawn([&] { ran = true; });
    for (int round = 0; round < 200; ++round) {
      REQUIRE_OK(link.theirs.try_write("b", 0));
      const int64_t limit = xtc_now_ns() + 5000 * millisecond;
      while (link.ours.try_read(0) != XTC_OK) REQUIRE_LT(xtc_now_ns(), limit);
    }
    REQUIRE(!ran);
  });
}

CHECK("io/blocking-mode", "A write sends all of 4 MiB through a socket in blocking mode",
      .per_poller = true) {
  in_each_form([](Form form) {
    const std::string bytes = pattern(size_t{4} << 20);
    for (const Pair pair : {stream_pair(), tcp_pair()}) {
      const Link link(form, pair);
      Task<> reader = start([&] { REQUIRE(link.ours.receive_exactly(bytes.size()) == bytes); });
      link.theirs.send(bytes);
      reader.get();
    }
  });
}

CHECK("io/mixed-sizes", "Writes and reads of mixed sizes keep every byte in order",
      .per_poller = true) {
  in_each_form([](Form form) {
    static constexpr size_t sizes[] = {1, 64, 2047, 2048, 7, 2049, 300, 16384, 2, 16385, 70000};
    constexpr size_t total = size_t{1} << 20;
    Link link(form);
    Task<> reader = start([&] {
      size_t have = 0;
      for (size_t turn = 0;; turn += 3) {
        const std::string bytes = link.ours.receive(sizes[turn % std::size(sizes)]);
        if (bytes.empty()) break;
        REQUIRE(bytes == pattern(bytes.size(), have));
        have += bytes.size();
      }
      REQUIRE_GE(have, total);
    });
    for (size_t sent = 0, turn = 0; sent < total; ++turn) {
      const size_t size = sizes[turn % std::size(sizes)];
      link.theirs.send(pattern(size, sent));
      sent += size;
      if (turn % 4 == 0) REQUIRE_OK(xtc_proc_sleep(1));
    }
    REQUIRE_OK(link.theirs.close());
    reader.get();
  });
}

CHECK("io/back-pressure", "A socket that is no longer read holds its sender back",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(), "x"); });
    link.theirs.send("x");
    reader.get();

    // Small pieces, which a poller might go on receiving into memory of its own.
    constexpr size_t piece = 1500;
    size_t sent = 0;
    for (size_t done = piece; done == piece; sent += done) {
      link.theirs.write(pattern(piece, sent), done, 20 * millisecond);
      REQUIRE_LT(sent, size_t{32} << 20);
    }
    REQUIRE(link.ours.receive_exactly(sent) == pattern(sent));
  });
}

CHECK("io/reader-and-writer", "A reader and a writer wait on one descriptor, and wake apart",
      .per_poller = true) {
  in_each_form([](Form form) {
    for (const bool reader_first : {true, false}) {
      const Link link(form);
      const size_t backlog = link.ours.fill();
      const std::string more = pattern(beyond_buffers, backlog);
      Task<> reader = start([&] { REQUIRE_EQ(link.ours.receive(), "in"); });
      Task<> writer = start([&] { link.ours.send(more); });
      if (reader_first) {
        link.theirs.send("in");
        reader.wait();
        REQUIRE(!writer.done());
      }
      link.theirs.receive_exactly(backlog);
      REQUIRE(link.theirs.receive_exactly(more.size()) == more);
      writer.get();
      REQUIRE_EQ(reader.done(), reader_first);
      if (!reader_first) link.theirs.send("in");
      reader.get();
    }
  });
}

CHECK("io/two-readers", "Two readers of one descriptor are served in order, each byte once",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    Task<> first = start([&] { REQUIRE_EQ(link.ours.receive(1), "1"); });
    Task<> second = start([&] { REQUIRE_EQ(link.ours.receive(1), "2"); });
    // A third that gives up leaves them waiting.
    REQUIRE_EQ(link.ours.try_read(millisecond), XTC_E_AGAIN);
    link.theirs.send("1");
    first.get();
    settle();
    REQUIRE(!second.done());
    link.theirs.send("2");
    second.get();
  });
}

CHECK("io/write-order", "Small writes leave in the order made, and before a close that follows",
      .per_poller = true) {
  in_each_form([](Form form) {
    Link link(form);
    Task<> first = spawn([&] { link.ours.send("a"); });
    Task<> second = spawn([&] { link.ours.send("b"); });
    Task<> third = spawn([&] { REQUIRE_OK(link.ours.try_write("c", 0)); });
    Task<> fourth = spawn([&] { link.ours.send("d"); });
    Task<> closer = spawn([&] { REQUIRE_OK(link.ours.close()); });
    for (Task<>* task : {&first, &second, &third, &fourth, &closer}) task->get();
    REQUIRE_EQ(link.theirs.receive_exactly(4), "abcd");
    REQUIRE_EQ(link.theirs.receive(), "");
  });
}

CHECK("io/partial-write", "A write goes whole, or says how much went", .per_poller = true) {
  const auto write_pieces = [](Form form, size_t piece) {
    Link link(form);
    size_t sent = 0;
    for (size_t done = piece; done == piece; sent += done) {
      const int status = link.ours.write(pattern(piece, sent), done, 1);
      REQUIRE_EQ(status, done == piece ? XTC_OK : XTC_E_AGAIN);
    }
    Task<> writer = start([&] { link.ours.send(pattern(piece, sent)); });
    REQUIRE(link.theirs.receive_exactly(sent + piece) == pattern(sent + piece));
    writer.get();

    REQUIRE_OK(link.theirs.close());
    int status = XTC_OK;
    while (status == XTC_OK) status = link.ours.try_write("x");
    REQUIRE_EQ(status, XTC_E_IO);
  };
  in_each_form([&](Form form) {
    write_pieces(form, 15'000);
    write_pieces(form, 150'000);  // Linux never splits the smaller
  });
}

CHECK("io/datagrams", "Datagrams keep their bounds, even an empty one", .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form, datagram_pair());
    std::string log;
    Task<> reader = start([&] {
      for (int count = 0; count < 3; ++count) log += "[" + link.ours.receive() + "]";
    });
    for (const char* datagram : {"one", "", "three"}) link.theirs.send(datagram);
    reader.get();
    REQUIRE_EQ(log, "[one][][three]");
  });
}

CHECK("io/regular-file", "A regular file is always ready, even at its end", .per_poller = true) {
  in_fiber([] {
    const End file(temporary_file(), Form::raw);
    const std::string bytes = pattern(100'000);
    file.send(bytes);
    uint32_t events = 0;
    REQUIRE_OK(xtc_proc_wait_fd(file.fd(), XTC_IO_READABLE | XTC_IO_WRITABLE, no_timeout, &events));
    REQUIRE_EQ(events, XTC_IO_READABLE | XTC_IO_WRITABLE);
    REQUIRE_EQ(file.receive(), "");
    rewind_file(file.fd());
    REQUIRE(file.receive_exactly(bytes.size()) == bytes);
  });
}

CHECK("io/wait-on-socket", "A descriptor wait sees bytes whether or not a read came before it",
      .per_poller = true) {
  in_each_form([](Form form) {
    const Link link(form);
    for (int round = 0; round < 3; ++round) {
      uint32_t events = 0;
      REQUIRE_EQ(xtc_proc_wait_fd(link.ours.fd(), XTC_IO_READABLE, millisecond, &events),
                 XTC_E_AGAIN);
      link.theirs.send("x");
      for (const int64_t timeout : {no_timeout, no_timeout, int64_t{0}}) {
        REQUIRE_OK(xtc_proc_wait_fd(link.ours.fd(), XTC_IO_READABLE, timeout, &events));
        REQUIRE_EQ(events, XTC_IO_READABLE);
      }
      REQUIRE_EQ(link.ours.receive(), "x");
    }
  });
}

}  // namespace
}  // namespace xtc::guest::io
