// serve/* on libuv at its best: reading stays on, one buffer is reused, and writes skip the queue.
#include <uv.h>

#include "harness/guest/jobs/serve.hpp"

namespace xtc::guest {
namespace {

void lend_buffer(uv_handle_t* handle, std::size_t /*wanted*/, uv_buf_t* out) {
  auto& buffer = *static_cast<serve::Buffer*>(handle->loop->data);
  *out = uv_buf_init(buffer.data(), buffer.size());
}

void send_back(uv_stream_t* client, ssize_t size, const uv_buf_t* buffer) {
  if (size < 0) uv_close(reinterpret_cast<uv_handle_t*>(client), nullptr);
  if (size <= 0) return;
  const uv_buf_t reply = uv_buf_init(buffer->base, size);
  REQUIRE_EQ(uv_try_write(client, &reply, 1), size);
}

void echo_on_libuv(const std::vector<int>& sockets) {
  serve::Buffer buffer;
  uv_loop_t loop;
  REQUIRE_OK(uv_loop_init(&loop));
  loop.data = &buffer;
  std::vector<uv_tcp_t> clients(sockets.size());
  for (std::size_t i = 0; i < sockets.size(); ++i) {
    REQUIRE_OK(uv_tcp_init(&loop, &clients[i]));
    REQUIRE_OK(uv_tcp_open(&clients[i], sockets[i]));
    REQUIRE_OK(uv_read_start(reinterpret_cast<uv_stream_t*>(&clients[i]), lend_buffer, send_back));
  }
  uv_run(&loop, UV_RUN_DEFAULT);
  REQUIRE_OK(uv_loop_close(&loop));
}

[[maybe_unused]] const bool added = serve::add_all<echo_on_libuv>("libuv");

}  // namespace
}  // namespace xtc::guest
