// xtc::File.
#include "harness/guest/checks/io/services.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#endif

namespace xtc::guest::io {
namespace {

std::string contents_at(const File& file, uint64_t offset) {
  std::string bytes(64, '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

Stackless<std::string> amend_file(const std::string& path) {
  const File file = co_await co::open(path, File::update);
  co_await co::write_at(file, 0, "J");
  co_await co::sync(file);
  std::string bytes(5, '\0');
  bytes.resize(co_await co::read_at(file, 0, bytes));
  co_return bytes;
}

CHECK("io/file-positioned", "Files are read and written at offsets, by every kind of caller",
      .per_poller = true) {
  const FreePath path;
  in_fiber([&] {
    const Failure missing = failure_of([&] { File::open(path.text); });
    REQUIRE_EQ(missing.os_error, ENOENT);
    REQUIRE(missing.text.starts_with("cannot open " + path.text + ": "));

    const File file = File::open(path.text, File::update);
    file.write_at(6, "world\n");
    file.write_at(0, "hello ");
    file.sync();
    REQUIRE_EQ(file.size(), 12);
    REQUIRE_EQ(contents_at(file, 3), "lo world\n");
    REQUIRE_EQ(contents_at(file, 12), "");
    REQUIRE_EQ(contents_at(file, uint64_t{1} << 32), "");
    REQUIRE_EQ(error_of([&] { contents_at(file, UINT64_MAX); }), XTC_E_RANGE);
    REQUIRE_EQ(error_of([&] { file.read_at(0, std::string()); }), XTC_E_INVAL);
    REQUIRE_EQ(error_of([&] { File().sync(); }), XTC_E_INVAL);
    REQUIRE_EQ(spawn(amend_file(path.text)).get(), "Jello");
    REQUIRE_EQ(failure_of([&] { File::open(path.text).write_at(0, "x"); }).os_error, EBADF);
  });
  REQUIRE_EQ(contents_at(File::open(path.text), 0), "Jello world\n");
  REQUIRE_EQ(File::open(path.text, File::replace).size(), 0);
}

CHECK("io/file-suspends",
      "A file's call leaves the loop running, outlasts a close, and is cancelled whole") {
  REQUIRE_OK(xtc_blocking_pool_size(1));
  const FreePath path;
  in_fiber([&] {
    File file = File::open(path.text, File::update);
    // While the pool's one thread is held, the disk is as slow as can be.
    std::atomic<bool> disk_is_ready{false};
    Task<> hold = start([&] { blocking([&] { wait_for(disk_is_ready); }); });
    Task<> writer = start([&] { file.write_at(0, "kept"); });
    const Task<> withdrawn = start([&] { file.write_at(4, " and dropped"); });
    settle();
    REQUIRE(!writer.done());
    withdrawn.cancel();
    withdrawn.wait();
    file.close();
    disk_is_ready = true;
    hold.get();
    writer.get();
    REQUIRE_EQ(contents_at(File::open(path.text), 0), "kept");
  });
}

CHECK("io/file-partly-cached", "A read gives all its bytes, however many of them are in memory") {
  const FreePath path;
  const std::string bytes = pattern(200'000);
  in_fiber([&] {
    const File file = File::open(path.text, File::update);
    for (std::size_t at = 0; at < bytes.size(); at += 4000)
      file.write_at(at, bytes.substr(at, 4000));
    file.sync();
    for ([[maybe_unused]] const int cached : {200'000, 65'536, 0}) {
#ifdef __linux__
      posix_fadvise(file.fd(), cached, 0, POSIX_FADV_DONTNEED);
#endif
      std::string read(250'000, '\0');
      read.resize(file.read_at(7, read));
      REQUIRE(read == bytes.substr(7));
    }
  });
}

CHECK("io/file-or-socket", "A number that means both a file and a socket is refused") {
#ifdef _WIN32
  in_fiber([] {
    const Pair pair = stream_pair();
    const End peer(pair.b, Form::raw);
    REQUIRE_EQ(_dup2(temporary_file(), pair.a), 0);
    char byte = 0;
    size_t done = 0;
    REQUIRE_EQ(xtc_write(pair.a, "secret", 6, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_read(pair.a, &byte, 1, &done, 0), XTC_E_INVAL);
    REQUIRE_EQ(xtc_close(pair.a), XTC_E_INVAL);

    // Objects know which they are.
    const Socket socket = Socket::adopt(pair.a);
    File file = File::adopt(pair.a);
    file.write_at(0, "file");
    REQUIRE_EQ(contents_at(file, 0), "file");
    file.close();
    socket.write("s");
    REQUIRE_EQ(peer.receive(), "s");
  });
#else
  skip("only Windows numbers its files and its sockets apart");
#endif
}

}  // namespace
}  // namespace xtc::guest::io
