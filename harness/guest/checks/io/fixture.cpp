#include "harness/guest/checks/io/fixture.hpp"

#include <vector>

#include "harness/guest/system/system.hpp"

namespace xtc::guest::io {

End::End(int fd, Form form) : fd_(fd) {
  if (form == Form::owned) REQUIRE_OK(xtc_socket_adopt(fd, &socket_));
}

End::~End() {
  if (open_) REQUIRE_OK(close());
}

int End::read(void* buffer, size_t size, size_t& done, int64_t timeout) const {
  return socket_ != nullptr ? xtc_socket_read(socket_, buffer, size, &done, timeout)
                            : xtc_read(fd_, buffer, size, &done, timeout);
}

int End::write(std::string_view bytes, size_t& done, int64_t timeout) const {
  return socket_ != nullptr ? xtc_socket_write(socket_, bytes.data(), bytes.size(), &done, timeout)
                            : xtc_write(fd_, bytes.data(), bytes.size(), &done, timeout);
}

int End::accept(int& client, int64_t timeout) const {
  if (socket_ == nullptr) return xtc_accept(fd_, &client, timeout);
  xtc_socket_t* accepted = nullptr;
  const int status = xtc_socket_accept(socket_, &accepted, timeout);
  if (status != XTC_OK) return status;
  client = duplicate(xtc_socket_fd(accepted));
  return xtc_socket_close(accepted);
}

int End::close() {
  open_ = false;
  return socket_ != nullptr ? xtc_socket_close(socket_) : xtc_close(fd_);
}

xtc_io_request_t End::request(xtc_io_op_t op, char* byte) const {
  xtc_io_request_t request = xtc_io_request(op, fd_, socket_, no_timeout);
  request.data = request.buffer = byte;
  request.size = 1;
  return request;
}

int End::try_read(int64_t timeout) const {
  char byte = 0;
  size_t done = 0;
  return read(&byte, 1, done, timeout);
}

int End::try_write(std::string_view bytes, int64_t timeout) const {
  size_t done = 0;
  return write(bytes, done, timeout);
}

void End::send(std::string_view bytes) const {
  size_t done = 0;
  REQUIRE_OK(write(bytes, done));
  REQUIRE_EQ(done, bytes.size());
}

std::string End::receive(size_t most) const {
  std::string bytes(most, '\0');
  size_t done = 0;
  REQUIRE_OK(read(bytes.data(), most, done));
  bytes.resize(done);
  return bytes;
}

std::string End::receive_exactly(size_t size) const {
  std::string bytes(size, '\0');
  for (size_t have = 0, done = 0; have < size; have += done) {
    REQUIRE_OK(read(&bytes[have], size - have, done));
    REQUIRE_GE(done, 1);
  }
  return bytes;
}

size_t End::fill() const {
  constexpr size_t chunk = size_t{64} * 1024;
  constexpr size_t more_than_any_buffer = size_t{64} << 20;
  size_t total = 0;
  for (size_t done = 1; done != 0; total += done) {
    const int status = write(pattern(chunk, total), done, time_to_fill);
    REQUIRE_EQ(status, done == chunk ? XTC_OK : XTC_E_AGAIN);
    REQUIRE_LT(total, more_than_any_buffer);
  }
  return total;
}

void in_fiber(const std::function<void()>& body) {
  const Loop loop;
  if (!poller().empty()) REQUIRE_EQ(xtc_loop_poller(loop.native()), poller());
  Task<> task = loop.spawn(body);
  loop.run();
  task.get();
}

void in_each_form(const std::function<void(Form)>& body) {
  stage("on raw descriptors");
  in_fiber([&] { body(Form::raw); });
  stage("on owned sockets");
  in_fiber([&] { body(Form::owned); });
}

Task<> start(std::function<void()> body) {
  Task<> task = spawn(std::move(body));
  yield();
  return task;
}

void settle() {
  for (int turn = 0; turn < 2; ++turn) REQUIRE_OK(xtc_proc_sleep(millisecond));
}

// A word at a time, since an emulator has to make megabytes of it.
std::string pattern(size_t size, size_t offset) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // every byte changes from step to step
  constexpr size_t word_size = sizeof golden_ratio;
  std::vector<uint64_t> words(size / word_size + 2);
  uint64_t value = offset / word_size * golden_ratio;
  for (uint64_t& word : words) word = value += golden_ratio;
  return {reinterpret_cast<const char*>(words.data()) + offset % word_size, size};
}

// Load on the machine only lowers the figure. A spin takes all the processor that it is given.
void require_idle() {
  settle();
  const auto before = process_cpu_ns();
  const auto used = [&] { return static_cast<int64_t>(process_cpu_ns() - before); };
  // Next to nothing is proof enough, but zero may only mean that the clock counts in ticks.
  REQUIRE_OK(xtc_proc_sleep(60 * millisecond));
  if (const int64_t early = used(); early > 0 && early < millisecond) return;
  REQUIRE_OK(xtc_proc_sleep(240 * millisecond));
  REQUIRE_LT(used(), 25 * millisecond);
}

}  // namespace xtc::guest::io
