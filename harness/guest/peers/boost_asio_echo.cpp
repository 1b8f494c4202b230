// echo/* on Asio at its best: plain callbacks, no locking, a concrete executor, and direct writes.
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <deque>

#include "harness/guest/jobs/echo.hpp"

namespace xtc::guest {
namespace {

namespace asio = boost::asio;

class AsioCourt {
  using Socket =
      asio::basic_stream_socket<asio::local::stream_protocol, asio::io_context::executor_type>;

  asio::io_context context_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};

 public:
  struct Players {
    explicit Players(asio::io_context& context) : client(context), server(context) {
      asio::local::connect_pair(client, server);
    }

    Socket client;
    Socket server;
    EchoBuffer request{};
    EchoBuffer reply{};
    Rally rally;
  };

  explicit AsioCourt(std::size_t count) {
    while (pairs.size() < count) answer(pairs.emplace_back(context_));
  }

  void play() {
    playing_ = pairs.size();
    for (Players& pair : pairs) ask(pair);
    context_.restart();
    context_.run();
  }

  std::deque<Players> pairs;

 private:
  static void send(Socket& to, std::span<char> bytes) {
    REQUIRE_EQ(to.write_some(asio::buffer(bytes.data(), bytes.size())), echo_size);
  }

  static void answer(Players& pair) {
    pair.server.async_read_some(asio::buffer(pair.request), [&pair](auto, std::size_t size) {
      send(pair.server, {pair.request.data(), size});
      answer(pair);
    });
  }

  void ask(Players& pair) {
    send(pair.client, pair.rally.serve());
    pair.client.async_read_some(asio::buffer(pair.reply), [this, &pair](auto, std::size_t size) {
      pair.rally.take(pair.reply.data(), size);
      if (!pair.rally.is_over()) {
        ask(pair);
      } else if (--playing_ == 0) {
        context_.stop();
      }
    });
  }

  std::size_t playing_ = 0;
};

WORKLOAD("echo/1", .substrate = "boost-asio", .per = "round trip") { time_echo<AsioCourt>(run, 1); }
WORKLOAD("echo/100", .substrate = "boost-asio", .per = "round trip") {
  time_echo<AsioCourt>(run, 100);
}

}  // namespace
}  // namespace xtc::guest
