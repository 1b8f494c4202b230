// echo/* on libuv at its best: reading stays on, the buffer is reused, and writes skip the queue.
#include <sys/socket.h>
#include <uv.h>

#include <deque>

#include "harness/guest/jobs/echo.hpp"

namespace xtc::guest {
namespace {

class UvCourt {
 public:
  struct Players {
    uv_pipe_t client{};
    uv_pipe_t server{};
    Rally rally;
  };

  explicit UvCourt(std::size_t count) : pairs(count) {
    REQUIRE_OK(uv_loop_init(&loop_));
    loop_.data = this;
    for (Players& pair : pairs) {
      int ends[2];
      REQUIRE_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
      pair.client.data = &pair.rally;
      open(pair.client, ends[0], on_reply);
      open(pair.server, ends[1], on_request);
    }
  }

  ~UvCourt() {
    uv_walk(&loop_, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
    uv_run(&loop_, UV_RUN_DEFAULT);
    REQUIRE_OK(uv_loop_close(&loop_));
  }

  void play() {
    playing_ = pairs.size();
    for (Players& pair : pairs) send(stream(pair.client), pair.rally.serve());
    uv_run(&loop_, UV_RUN_DEFAULT);
  }

  std::deque<Players> pairs;

 private:
  static uv_stream_t* stream(uv_pipe_t& pipe) { return reinterpret_cast<uv_stream_t*>(&pipe); }
  static UvCourt& court_of(uv_loop_t* loop) { return *static_cast<UvCourt*>(loop->data); }

  void open(uv_pipe_t& pipe, int fd, uv_read_cb on_read) {
    const auto lend = [](uv_handle_t* handle, std::size_t, uv_buf_t* out) {
      EchoBuffer& buffer = court_of(handle->loop).buffer_;
      *out = uv_buf_init(buffer.data(), buffer.size());
    };
    REQUIRE_OK(uv_pipe_init(&loop_, &pipe, 0));
    REQUIRE_OK(uv_pipe_open(&pipe, fd));
    REQUIRE_OK(uv_read_start(stream(pipe), lend, on_read));
  }

  static void send(uv_stream_t* to, std::span<char> bytes) {
    const uv_buf_t buffer = uv_buf_init(bytes.data(), bytes.size());
    REQUIRE_EQ(uv_try_write(to, &buffer, 1), echo_size);
  }

  static void on_request(uv_stream_t* server, ssize_t size, const uv_buf_t* buffer) {
    if (size != 0) send(server, {buffer->base, static_cast<std::size_t>(size)});
  }

  static void on_reply(uv_stream_t* client, ssize_t size, const uv_buf_t* buffer) {
    if (size == 0) return;
    Rally& rally = *static_cast<Rally*>(client->data);
    rally.take(buffer->base, static_cast<std::size_t>(size));
    if (!rally.is_over()) {
      send(client, rally.serve());
    } else if (--court_of(client->loop).playing_ == 0) {
      uv_stop(client->loop);
    }
  }

  uv_loop_t loop_{};
  EchoBuffer buffer_{};
  std::size_t playing_ = 0;
};

WORKLOAD("echo/1", .substrate = "libuv", .per = "round trip") { time_echo<UvCourt>(run, 1); }
WORKLOAD("echo/100", .substrate = "libuv", .per = "round trip") { time_echo<UvCourt>(run, 100); }

}  // namespace
}  // namespace xtc::guest
