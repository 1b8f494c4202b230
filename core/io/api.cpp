// The C calls on descriptors and sockets. Those that may wait describe a request and perform it.
#include <xtc_io.h>

#include "core/io/dial.hpp"
#include "core/io/operation.hpp"
#include "core/io/socket.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/step.hpp"
#include "core/system/network.hpp"

using namespace xtc::core;

namespace {

int perform(xtc_io_request_t& request) {
  return wait_inline<Operation>(request.timeout_ns, &request);
}

int dispose_of(const xtc_socket_t* socket, Disposal disposal) {
  OpenFile file;
  int status = XTC_E_INVAL;
  if (find_socket(socket, file)) give_up(file, disposal, status);
  return status;
}

int read_from(int fd, xtc_socket_t* socket, void* buf, size_t size, size_t* done, int64_t timeout,
              xtc_io_op_t op = XTC_IO_OP_READ, xtc_address_t* from = nullptr) {
  if (done == nullptr) return XTC_E_INVAL;
  xtc_io_request_t request = xtc_io_request(op, fd, socket, timeout);
  request.address = from;
  request.buffer = buf;
  request.size = size;
  *done = 0;
  const int status = perform(request);
  *done = request.done;
  return status;
}

int write_to(int fd, xtc_socket_t* socket, const void* buf, size_t size, size_t* done,
             int64_t timeout, xtc_io_op_t op = XTC_IO_OP_WRITE) {
  // Also when a cancel unwinds the call, so that the caller's clean-up knows what went.
  struct Counted {
    ~Counted() {
      if (done != nullptr) *done = request.done;
    }
    xtc_io_request_t request;
    size_t* done;
  } write{xtc_io_request(op, fd, socket, timeout), done};
  write.request.data = buf;
  write.request.size = size;
  return perform(write.request);
}

int perform_for_socket(xtc_io_request_t request, xtc_socket_t** out) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  const int status = is_dial(request) ? dial(request) : perform(request);
  *out = request.new_socket;
  return status;
}

// Adopts the socket that open(fd) makes.
template <class Open>
int open_socket(bool is_stream, xtc_socket_t** out, Open open) {
  if (out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  int fd = -1;
  int status = open(fd);
  if (status != XTC_OK) return status;
  status = adopt_socket(fd, is_stream, *out);
  if (status != XTC_OK) network::discard(fd);
  return status;
}

int listen_on(int parsed, const xtc_address_t& address, const xtc_listen_opts_t* opts,
              xtc_socket_t** out) {
  const xtc_listen_opts_t options = opts != nullptr ? *opts : xtc_listen_opts_t{};
  return open_socket(true, out, [&](int& fd) {
    return parsed == XTC_OK ? network::listen_on(address, options, fd) : parsed;
  });
}

}  // namespace

int xtc_read(int fd, void* buf, size_t size, size_t* done, int64_t timeout_ns) {
  return read_from(fd, nullptr, buf, size, done, timeout_ns);
}

int xtc_write(int fd, const void* buf, size_t size, size_t* done, int64_t timeout_ns) {
  return write_to(fd, nullptr, buf, size, done, timeout_ns);
}

int xtc_accept(int fd, int* client, int64_t timeout_ns) {
  if (client == nullptr) return XTC_E_INVAL;
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_ACCEPT, fd, nullptr, timeout_ns);
  *client = -1;
  const int status = perform(request);
  *client = request.new_fd;
  return status;
}

int xtc_connect(int fd, const sockaddr* address, size_t size, int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_CONNECT, fd, nullptr, timeout_ns);
  request.data = address;
  request.size = size;
  return perform(request);
}

int xtc_close(int fd) {
  if (fd < 0 || system::is_ambiguous(fd)) return XTC_E_INVAL;
  OpenFile file;
  // A number that the library has never met has no waits.
  if (DescriptorState::find(fd) == nullptr) return system::close_descriptor(fd);
  int status = find_descriptor(fd, file);
  return give_up(file, Disposal::close, status) ? status : system::failure_with(EBADF);
}

int xtc_socket_adopt(int fd, xtc_socket_t** out) {
  if (fd < 0 || out == nullptr) return XTC_E_INVAL;
  *out = nullptr;
  bool is_stream = false;
  int status = network::is_stream(fd, is_stream);
  if (status == XTC_OK) status = system::prepare_socket(fd);
  return status == XTC_OK ? adopt_socket(fd, is_stream, *out) : status;
}

int xtc_address_init(xtc_address_t* address, const char* host, uint16_t port) {
  return address != nullptr ? network::parse(host, port, *address) : XTC_E_INVAL;
}

int xtc_address_host(const xtc_address_t* address, char* text, size_t size) {
  if (address == nullptr || text == nullptr) return XTC_E_INVAL;
  return network::host_of(*address, {text, size});
}

uint16_t xtc_address_port(const xtc_address_t* address) {
  return address != nullptr ? network::port_of(*address) : 0;
}

int xtc_socket_listen(const char* address, uint16_t port, xtc_socket_t** out) {
  return xtc_socket_listen_with(address, port, nullptr, out);
}

int xtc_socket_listen_with(const char* address, uint16_t port, const xtc_listen_opts_t* opts,
                           xtc_socket_t** out) {
  xtc_address_t local;
  return listen_on(network::parse(address, port, local), local, opts, out);
}

int xtc_socket_listen_unix(const char* path, const xtc_listen_opts_t* opts, xtc_socket_t** out) {
  xtc_address_t local;
  return listen_on(network::parse_path(path, local), local, opts, out);
}

int xtc_socket_bind_datagram(const char* address, uint16_t port, xtc_socket_t** out) {
  return open_socket(false, out, [&](int& fd) {
    xtc_address_t local;
    const int parsed = network::parse(address, port, local);
    return parsed == XTC_OK ? network::bind_datagram(local, fd) : parsed;
  });
}

int xtc_socket_connect(const char* host, uint16_t port, xtc_socket_t** out, int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_DIAL, -1, nullptr, timeout_ns);
  request.data = host;
  request.port = port;
  return perform_for_socket(request, out);
}

int xtc_socket_connect_unix(const char* path, xtc_socket_t** out, int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_DIAL_UNIX, -1, nullptr, timeout_ns);
  request.data = path;
  return perform_for_socket(request, out);
}

int xtc_socket_accept(xtc_socket_t* listener, xtc_socket_t** out, int64_t timeout_ns) {
  return perform_for_socket(xtc_io_request(XTC_IO_OP_ACCEPT, -1, listener, timeout_ns), out);
}

// These two are flattened. Where the kernel guards against speculation, a system call leaves the
// return predictor useless, and every frame above the call costs a miss.
[[gnu::flatten]] int xtc_socket_read(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                                     int64_t timeout_ns) {
  return read_from(-1, socket, buf, size, done, timeout_ns);
}

[[gnu::flatten]] int xtc_socket_write(xtc_socket_t* socket, const void* buf, size_t size,
                                      size_t* done, int64_t timeout_ns) {
  return write_to(-1, socket, buf, size, done, timeout_ns);
}

int xtc_socket_peek(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                    int64_t timeout_ns) {
  return read_from(-1, socket, buf, size, done, timeout_ns, XTC_IO_OP_PEEK);
}

int xtc_socket_write_parts(xtc_socket_t* socket, const xtc_bytes_t* parts, size_t count,
                           size_t* done, int64_t timeout_ns) {
  return write_to(-1, socket, parts, count, done, timeout_ns, XTC_IO_OP_WRITE_PARTS);
}

int xtc_socket_send_to(xtc_socket_t* socket, const void* buf, size_t size, const xtc_address_t* to,
                       int64_t timeout_ns) {
  xtc_io_request_t request = xtc_io_request(XTC_IO_OP_SEND_TO, -1, socket, timeout_ns);
  request.data = buf;
  request.size = size;
  request.address = const_cast<xtc_address_t*>(to);
  return perform(request);
}

int xtc_socket_receive_from(xtc_socket_t* socket, void* buf, size_t size, size_t* done,
                            xtc_address_t* from, int64_t timeout_ns) {
  return read_from(-1, socket, buf, size, done, timeout_ns, XTC_IO_OP_RECEIVE_FROM, from);
}

int xtc_socket_shutdown(xtc_socket_t* socket) { return with_socket(socket, network::end_sending); }

int xtc_socket_fd(const xtc_socket_t* socket) {
  OpenFile file;
  return find_socket(socket, file) ? file.fd : -1;
}

int xtc_socket_port(const xtc_socket_t* socket, uint16_t* port) {
  if (port == nullptr) return XTC_E_INVAL;
  xtc_address_t address;
  if (const int status = xtc_socket_address(socket, &address); status != XTC_OK) return status;
  if (!network::is_internet(address)) return XTC_E_INVAL;
  *port = network::port_of(address);
  return XTC_OK;
}

int xtc_socket_address(const xtc_socket_t* socket, xtc_address_t* out) {
  if (out == nullptr) return XTC_E_INVAL;
  return with_socket(socket, [out](int fd) { return network::local_address(fd, *out); });
}

int xtc_socket_peer(const xtc_socket_t* socket, xtc_address_t* out) {
  if (out == nullptr) return XTC_E_INVAL;
  return with_socket(socket, [out](int fd) { return network::peer_address(fd, *out); });
}

int xtc_socket_unbind(xtc_socket_t* socket) {
  return with_socket(socket, [](int fd) {
    if (Loop* loop = current_loop()) loop->events.reactor().stop_watching(fd);
    return XTC_OK;
  });
}

int xtc_socket_release(xtc_socket_t* socket, int* fd) {
  if (fd == nullptr) return XTC_E_INVAL;
  const int number = xtc_socket_fd(socket);
  const int status = dispose_of(socket, Disposal::release);
  *fd = status == XTC_OK ? number : -1;
  return status;
}

int xtc_socket_close(xtc_socket_t* socket) { return dispose_of(socket, Disposal::close); }

xtc_case_t xtc_on_io(xtc_io_request_t* request) {
  if (request == nullptr) return {};
  return is_dial(*request) ? dial_case(*request) : make_case<Operation>(request);
}

int xtc_io_step(xtc_task_t* self, xtc_io_request_t* request) {
  if (request == nullptr || running_step(self) == nullptr) return XTC_E_INVAL;
  auto* wait = static_cast<StepWait*>(request->pending);
  int status = XTC_OK;
  if (wait != nullptr) {
    status = wait->advance();
  } else {
    const xtc_case_t description = xtc_on_io(request);
    status = StepWait::create(StepWait::Role::polled, {&description, 1}, request->timeout_ns, wait);
    if (status != XTC_OK) return status;
    request->pending = wait;
    status = wait->begin();
  }
  if (status == Wait::pending) {
    wait->schedule_next_step();
    return XTC_TASK_PENDING;
  }
  xtc_io_abandon(request);
  return status;
}

void xtc_io_abandon(xtc_io_request_t* request) {
  if (request == nullptr || request->pending == nullptr) return;
  static_cast<StepWait*>(std::exchange(request->pending, nullptr))->destroy();
}
