// A key-value server on all cores, which speaks enough of the Redis protocol for redis-cli and
// redis-benchmark: PING, GET, SET, LPUSH, RPUSH, LPOP, BLPOP, PUBLISH and SUBSCRIBE.
//
//   kv_server LOG_FILE [PORT [ADDRESS]]     by default a free port on 127.0.0.1
//
// SIGTERM or SIGINT ends it, and SIGQUIT lists its fibers. It has no passwords, and saves no data.
#include <xtc/xtc.hpp>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "connection.hpp"
#include "log.hpp"

namespace {

void serve(const xtc::Socket& socket, kv::Database& database, kv::Log& log) {
  const std::string who = xtc_task_name();
  log.add(who + " connected");
  try {
    kv::Connection(socket, database).serve();
    log.add(who + " left");
  } catch (const std::exception& error) {  // which a cancel is not
    log.add(who + " was dropped: " + error.what());
  }
}

// Until it is cancelled. Its tasks then go, which cancels each client and waits for it.
void accept_clients(const xtc::Executor& executor, const xtc::Socket& listener,
                    kv::Database& database, kv::Log& log) {
  std::vector<xtc::Task<>> clients;
  for (std::size_t number = 1;; ++number) {
    if (number % 256 == 0) std::erase_if(clients, [](const auto& task) { return task.done(); });
    try {
      const std::string name = "client " + std::to_string(number);
      clients.push_back(executor.spawn({.name = name.c_str()}, [&, socket = listener.accept()] {
        serve(socket, database, log);
      }));
    } catch (const xtc::Error& error) {
      // Out of descriptors or memory. New clients stay in the kernel's queue until others leave.
      log.add(std::string("cannot take a client: ") + error.what());
      xtc::sleep_for(std::chrono::milliseconds(100));
    }
  }
}

void run(const xtc::Executor& executor, const char* log_path, const char* address,
         std::uint16_t port) {
  const xtc::Signals signals{SIGINT, SIGTERM, SIGQUIT};
  xtc::catch_signals(signals);
  const xtc::Socket listener = xtc::Socket::listen(address, port);
  kv::Database database;
  kv::Log log(log_path);

  const std::string greeting = "listening on " + std::string(address) + " port " +
                               std::to_string(listener.port()) + " with " +
                               std::to_string(executor.size()) + " loops";
  log.add(greeting);
  std::puts(greeting.c_str());
  std::fflush(stdout);
  {
    const xtc::Task<> acceptor = xtc::spawn(
        {.name = "acceptor"}, [&] { accept_clients(executor, listener, database, log); });
    for (bool stops = false; !stops;) {
      const auto obey = [&](int signal) {
        stops = signal != SIGQUIT;
        if (!stops) xtc_dump(2);
      };
      xtc::select(xtc::on_signal(signals, obey), xtc::on_end(log.writer(), [&] { stops = true; }));
    }
  }
  log.add("shut down");
  log.close();
}

}  // namespace

int main(int argc, char** argv) try {
  const auto port = kv::parse_number<std::uint16_t>(argc > 2 ? argv[2] : "0");
  if (argc < 2 || argc > 4 || argv[1][0] == '-' || !port) {
    std::fputs("usage: kv_server LOG_FILE [PORT [ADDRESS]]\n", stderr);
    return 2;
  }
  const char* address = argc > 3 ? argv[3] : "127.0.0.1";
  const xtc::Executor executor;
  executor.spawn({.name = "main"}, [&] { run(executor, argv[1], address, *port); }).get();
} catch (const std::exception& error) {
  std::fprintf(stderr, "kv_server: %s\n", error.what());
  return 1;
}
