#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "harness/guest/checks/io/system.hpp"
#include "harness/guest/checks/support/durations.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::io {

const int64_t time_to_fill = 2 * millisecond;  // a local socket makes none

void start_sockets() {}

Pair stream_pair() {
  int ends[2];
  REQUIRE_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  return {ends[0], ends[1]};
}

void plain_close(int fd) { REQUIRE_EQ(close(fd), 0); }

int duplicate(int fd) {
  const int copy = dup(fd);
  REQUIRE_GE(copy, 0);
  return copy;
}

int temporary_file() {
  std::FILE* file = std::tmpfile();
  REQUIRE(file != nullptr);
  const int fd = duplicate(fileno(file));
  std::fclose(file);
  return fd;
}

void rewind_file(int fd) { REQUIRE_EQ(lseek(fd, 0, SEEK_SET), 0); }

void allow_descriptors(int count) {
  rlimit limit{};
  REQUIRE_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  if (limit.rlim_cur >= static_cast<rlim_t>(count)) return;
  limit.rlim_cur = static_cast<rlim_t>(count);
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    skip(text("it needs %d descriptors, more than `ulimit -Hn` allows", count));
  }
}

}  // namespace xtc::guest::io
