// A TCP echo server with one fiber for each connection.
//
//   echo_server [PORT [ADDRESS]]     by default a free port on 127.0.0.1
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <xtc/xtc.hpp>

namespace {

void echo(const xtc::Socket& client) {
  char buffer[2048];
  try {
    while (const std::size_t size = client.read(buffer)) client.write({buffer, size});
  } catch (const xtc::Error&) {
    // The client has gone, which ends this connection and no other.
  }
}

void serve(const xtc::Socket& listener) {
  for (;;) {
    try {
      xtc::spawn([client = listener.accept()] { echo(client); }).detach();
    } catch (const xtc::Error& error) {
      // Out of descriptors or memory. New clients stay in the kernel's queue until others leave.
      std::fprintf(stderr, "cannot take a client: %s\n", error.what());
      xtc::sleep_for(std::chrono::milliseconds(100));
    }
  }
}

bool parse_port(const char* text, std::uint16_t& port) {
  const char* end = text + std::strlen(text);
  const auto [stop, error] = std::from_chars(text, end, port);
  return error == std::errc() && stop == end;
}

}  // namespace

int main(int argc, char** argv) try {
  std::uint16_t port = 0;
  if (argc > 3 || (argc > 1 && !parse_port(argv[1], port))) {
    std::fputs("usage: echo_server [PORT [ADDRESS]]\n", stderr);
    return 2;
  }
  const char* address = argc > 2 ? argv[2] : "127.0.0.1";

  const xtc::Loop loop;
  const xtc::Socket listener = xtc::Socket::listen(address, port);
  std::printf("listening on %s port %d with %s\n", address, listener.port(),
              xtc_loop_poller(loop.native()));
  std::fflush(stdout);
  loop.spawn([&] { serve(listener); }).get();
} catch (const xtc::Error& error) {
  std::fprintf(stderr, "echo_server: %s\n", error.what());
  return 1;
}
