// Runs the example as a child on loopback, and is its client through plain blocking sockets.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xtc_io.h>

#include <chrono>
#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

namespace {

using namespace std::chrono_literals;

constexpr int connections = 10'000;
constexpr rlim_t enough_descriptors = connections + 100;

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int limit_descriptors(rlim_t count) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = count;
  return setrlimit(RLIMIT_NOFILE, &limit);
}

template <class Condition>
bool eventually(Condition holds) {
  const auto limit = std::chrono::steady_clock::now() + 30s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

class Server {
 public:
  Server(const char* poller, rlim_t descriptors) {
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC), "pipe");
    pid_ = checked(fork(), "fork");
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(ends[1], STDOUT_FILENO);
      dup2(ends[1], STDERR_FILENO);
      setenv("XTC_POLLER", poller, 1);
      if (limit_descriptors(descriptors) == 0) execl(XTC_ECHO_SERVER, "echo_server", nullptr);
      _exit(127);
    }
    close(ends[1]);
    output_ = fdopen(ends[0], "r");
    greeting = next_line();
    std::sscanf(greeting.c_str(), "listening on 127.0.0.1 port %hu", &port);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    std::fclose(output_);
  }

  std::string next_line() {
    char line[200];
    return std::fgets(line, sizeof line, output_) != nullptr ? line : "";
  }

  long descriptors() const {
    return std::distance(std::filesystem::directory_iterator(proc("fd")), {});
  }

  long anonymous_kib() const {
    std::ifstream status(proc("status"));
    long kib = -1;
    for (std::string word; status >> word;) {
      if (word == "RssAnon:") status >> kib;
    }
    return kib;
  }

  std::chrono::nanoseconds processor_time() const {
    clockid_t clock{};
    timespec time{};
    clock_getcpuclockid(pid_, &clock);
    checked(clock_gettime(clock, &time), "clock_gettime");
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::string greeting;
  uint16_t port = 0;

 private:
  std::string proc(const char* name) const { return "/proc/" + std::to_string(pid_) + "/" + name; }

  pid_t pid_;
  std::FILE* output_;
};

class Client {
 public:
  explicit Client(const Server& server) : fd_(checked(socket(AF_INET, SOCK_STREAM, 0), "socket")) {
    const timeval patience{60, 0};
    setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(server.port), {htonl(INADDR_LOOPBACK)}, {}};
    checked(connect(fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { reset(); }

  void send(const std::string& bytes) const {
    checked(::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL), "send");
  }
  std::string receive(size_t size) const {
    std::string bytes(size, '\0');
    bytes.resize(checked(recv(fd_, bytes.data(), size, MSG_WAITALL), "recv"));
    return bytes;
  }
  void wait_for_reply() const {
    char byte = 0;
    checked(recv(fd_, &byte, 1, MSG_PEEK), "recv");
  }
  void end_sending() const { shutdown(fd_, SHUT_WR); }
  void reset() {
    const linger now{1, 0};
    if (fd_ < 0) return;
    setsockopt(fd_, SOL_SOCKET, SO_LINGER, &now, sizeof now);
    close(std::exchange(fd_, -1));
  }

 private:
  int fd_;
};

std::string half_message(int client, int half) {
  std::string text = std::to_string(client) + "/" + std::to_string(half);
  text.resize(20 + client * 37 % (client % 50 == 0 ? 9000 : 300),
              static_cast<char>('a' + client % 26));
  return text;
}

// A third of the clients reset the connection in the middle of their message, a third stop sending
// there, and a third finish. All that stay must get back exactly what they sent.
void hold_a_crowd(const Server& server) {
  const long descriptors_before = server.descriptors();
  std::deque<Client> clients;
  for (int index = 0; index < connections; ++index) {
    clients.emplace_back(server).send(half_message(index, 0));
    // Keeps the listener's queue from overflowing, which would cost a second each time.
    if (index % 100 == 99) clients.back().wait_for_reply();
  }
  ASSERT_EQ(server.descriptors(), descriptors_before + connections);

  for (int index = 0; index < connections; ++index) {
    if (index % 3 == 0) clients[index].reset();
    if (index % 3 == 2) clients[index].send(half_message(index, 1));
    if (index % 3 != 0) clients[index].end_sending();
  }
  for (int index = 0; index < connections; ++index) {
    if (index % 3 == 0) continue;
    const std::string sent =
        half_message(index, 0) + (index % 3 == 2 ? half_message(index, 1) : "");
    ASSERT_EQ(clients[index].receive(sent.size() + 1), sent) << "client " << index;
  }
  ASSERT_TRUE(eventually([&] { return server.descriptors() == descriptors_before; }));
}

class EchoServer : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    ASSERT_EQ(limit_descriptors(enough_descriptors), 0) << "raise `ulimit -Hn`";
    xtc_io_t* io = nullptr;
    if (xtc_io_init_with(&io, GetParam()) != XTC_OK) GTEST_SKIP() << "this system refuses it";
    xtc_io_fini(io);
  }
};

TEST_P(EchoServer, HoldsTenThousandConnectionsAndGivesAllBack) {
  const Server server(GetParam(), enough_descriptors);
  ASSERT_TRUE(server.greeting.ends_with(std::string("with ") + GetParam() + "\n"))
      << server.greeting;
  const long memory_before = server.anonymous_kib();
  // The crowd's stacks alone are 40 MiB or more. What may stay is the tables that are
  // indexed by descriptor, and what malloc keeps.
  constexpr long allowed_kib = 4 * 1024;
  for (int wave = 0; wave < 2; ++wave) {
    ASSERT_NO_FATAL_FAILURE(hold_a_crowd(server));
    EXPECT_TRUE(eventually([&] { return server.anonymous_kib() < memory_before + allowed_kib; }))
        << "from " << memory_before << " KiB to " << server.anonymous_kib();
  }
  std::printf("anonymous memory: %ld KiB before, %ld after\n", memory_before,
              server.anonymous_kib());
}

TEST_P(EchoServer, RestsWhenOutOfDescriptorsAndThenServesThoseWhoWaited) {
  Server server(GetParam(), 32);
  std::deque<Client> clients;
  for (int index = 0; index < 60; ++index) clients.emplace_back(server).send("hello");
  EXPECT_EQ(server.next_line(), "cannot take a client: Too many open files\n");

  const auto before = server.processor_time();
  std::this_thread::sleep_for(500ms);
  EXPECT_LT(server.processor_time() - before, 50ms);

  for (; !clients.empty(); clients.pop_front()) EXPECT_EQ(clients.front().receive(5), "hello");
}

INSTANTIATE_TEST_SUITE_P(, EchoServer, testing::Values("io_uring", "epoll", "poll"),
                         [](const auto& poller) { return std::string(poller.param); });

}  // namespace
