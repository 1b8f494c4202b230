// Windows I/O completion ports. Readiness comes from the poll request of AFD, the driver beneath
// Winsock, sent through one handle of our own. No socket is tied to the port, which Windows would
// allow only once in its life, and the kernel is never lent a caller's buffer.
#include "core/poller/windows.hpp"
// winsock2.h has to come first.
#include <mswsock.h>
#include <winternl.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>

#include "core/poller/backends.hpp"

extern "C" {
NTSTATUS NTAPI NtCancelIoFileEx(HANDLE file, IO_STATUS_BLOCK* request, IO_STATUS_BLOCK* status);
NTSTATUS NTAPI NtDelayExecution(BOOLEAN alertable, LARGE_INTEGER* interval);
NTSTATUS NTAPI NtQueryTimerResolution(ULONG* coarsest, ULONG* finest, ULONG* current);
}

namespace xtc::core {
namespace {

constexpr ULONG afd_poll = 0x00012024;
constexpr ULONG afd_receive = 0x001;
constexpr ULONG afd_send = 0x004;
constexpr ULONG afd_disconnect = 0x008;
constexpr ULONG afd_abort = 0x010;
constexpr ULONG afd_local_close = 0x020;
constexpr ULONG afd_accept = 0x080;
constexpr ULONG afd_connect_fail = 0x100;

constexpr int64_t millisecond = 1'000'000;

struct AfdPollInfo {
  LARGE_INTEGER timeout;
  ULONG handle_count;
  ULONG exclusive;
  HANDLE socket;
  ULONG events;
  NTSTATUS status;
};

// The kernel owns a request until its packet is taken from the port, even after a cancel.
struct Request {
  IO_STATUS_BLOCK status;
  AfdPollInfo info;
  Token token;
};

ULONG to_afd_events(uint32_t interest) {
  return afd_abort | afd_local_close | afd_connect_fail |
         ((interest & io_readable) != 0 ? afd_receive | afd_accept | afd_disconnect : 0) |
         ((interest & io_writable) != 0 ? afd_send : 0);
}

uint32_t from_afd_events(ULONG events) {
  return ((events & (afd_receive | afd_accept)) != 0 ? io_readable : 0) |
         ((events & afd_send) != 0 ? io_writable : 0) |
         ((events & afd_disconnect) != 0 ? io_read_ended : 0) |
         ((events & afd_abort) != 0 ? io_read_ended | io_write_ended | io_failed : 0) |
         ((events & (afd_local_close | afd_connect_fail)) != 0 ? io_failed : 0);
}

int64_t tick_ns() {
  ULONG unused = 0;
  ULONG current = 0;
  NtQueryTimerResolution(&unused, &unused, &current);
  return int64_t{current} * 100;
}

// AFD knows only the socket beneath any layered providers. Some of those refuse to name it, but do
// name the one that they would poll, which is a layer further down.
SOCKET base_socket(int fd) {
  const auto ask = [](SOCKET socket, DWORD question) {
    SOCKET answer = INVALID_SOCKET;
    DWORD size = 0;
    const int failed =
        WSAIoctl(socket, question, nullptr, 0, &answer, sizeof answer, &size, nullptr, nullptr);
    return failed != 0 ? INVALID_SOCKET : answer;
  };
  for (auto socket = static_cast<SOCKET>(fd);;) {
    if (const SOCKET base = ask(socket, SIO_BASE_HANDLE); base != INVALID_SOCKET) return base;
    const SOCKET lower = ask(socket, SIO_BSP_HANDLE_POLL);
    if (lower == INVALID_SOCKET || lower == socket) return INVALID_SOCKET;
    socket = lower;
  }
}

class IocpPoller final : public Poller {
 public:
  explicit IocpPoller(Listener& listener) : listener_(listener) {}

  ~IocpPoller() override {
    while (!current_.empty()) cancel(current_.begin()->first);
    while (in_flight_ > 0 && collect(INFINITE) >= 0) {
    }
    if (afd_ != nullptr) CloseHandle(afd_);
    if (port_ != nullptr) CloseHandle(port_);
  }

  int open() {
    port_ = CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0, 0);
    return port_ != nullptr ? XTC_OK : XTC_E_RESOURCE;
  }

  int change(const Watch& /*from*/, const Watch& to) override {
    cancel(to.token.fd);
    if (to.interest == 0) return XTC_OK;
    if (afd_ == nullptr && !open_afd()) return winsock_failure(WSAENETDOWN);
    const SOCKET socket = base_socket(to.token.fd);
    if (socket != INVALID_SOCKET && submit(socket, to)) return XTC_OK;
    return is_disk_file(to.token.fd) ? always_ready : winsock_failure(WSAENOTSOCK);
  }

  int wait(int64_t timeout_ns) override {
    // The port counts in milliseconds. A shorter wait is slept instead, unless the clock's tick is
    // so long that I/O would be left waiting.
    const bool nap = timeout_ns > 0 && timeout_ns < millisecond && tick_ns() <= millisecond;
    const int64_t ms =
        (std::min(timeout_ns, INT32_MAX * millisecond) + millisecond - 1) / millisecond;
    const int count = collect(timeout_ns < 0 ? INFINITE : nap ? 0 : static_cast<DWORD>(ms));
    if (nap && count == 0) {
      LARGE_INTEGER interval;
      interval.QuadPart = -(timeout_ns + 99) / 100;
      NtDelayExecution(FALSE, &interval);
    }
    return count >= 0 ? XTC_OK : winsock_failure(WSAEINVAL);
  }

  void wakeup() override { PostQueuedCompletionStatus(port_, 0, 0, nullptr); }

 private:
  // On first use, so that a loop without sockets does not start Winsock.
  bool open_afd() {
    UNICODE_STRING name;
    RtlInitUnicodeString(&name, L"\\Device\\Afd\\Xtc");
    OBJECT_ATTRIBUTES attributes{};
    attributes.Length = sizeof attributes;
    attributes.ObjectName = &name;
    IO_STATUS_BLOCK status;
    HANDLE afd = nullptr;
    if (!start_winsock() ||
        NtCreateFile(&afd, SYNCHRONIZE, &attributes, &status, nullptr, 0,
                     FILE_SHARE_READ | FILE_SHARE_WRITE, FILE_OPEN, 0, nullptr, 0) < 0) {
      return false;
    }
    if (CreateIoCompletionPort(afd, port_, 0, 0) == nullptr) {
      CloseHandle(afd);
      return false;
    }
    afd_ = afd;
    return true;
  }

  bool submit(SOCKET socket, const Watch& watch) {
    auto request = std::make_unique<Request>();
    request->token = watch.token;
    request->info.timeout.QuadPart = INT64_MAX;
    request->info.handle_count = 1;
    request->info.socket = reinterpret_cast<HANDLE>(socket);
    request->info.events = to_afd_events(watch.interest);
    current_[watch.token.fd] = request.get();
    // A request that succeeds at once queues its packet too.
    if (NtDeviceIoControlFile(afd_, nullptr, nullptr, request.get(), &request->status, afd_poll,
                              &request->info, sizeof request->info, &request->info,
                              sizeof request->info) < 0) {
      current_.erase(watch.token.fd);
      return false;
    }
    ++in_flight_;
    [[maybe_unused]] Request* const lent = request.release();
    return true;
  }

  void cancel(int fd) {
    const auto found = current_.find(fd);
    if (found == current_.end()) return;
    IO_STATUS_BLOCK status;
    NtCancelIoFileEx(afd_, &found->second->status, &status);
    current_.erase(found);
  }

  int collect(DWORD timeout_ms) {
    ULONG count = 0;
    if (GetQueuedCompletionStatusEx(port_, packets_.data(), static_cast<ULONG>(packets_.size()),
                                    &count, timeout_ms, FALSE) == 0) {
      return GetLastError() == WAIT_TIMEOUT ? 0 : -1;
    }
    for (const OVERLAPPED_ENTRY& packet : std::span(packets_).first(count)) {
      if (packet.lpOverlapped == nullptr) continue;
      finish(std::unique_ptr<Request>(reinterpret_cast<Request*>(packet.lpOverlapped)));
    }
    return static_cast<int>(count);
  }

  void finish(std::unique_ptr<Request> request) {
    --in_flight_;
    const auto found = current_.find(request->token.fd);
    if (found == current_.end() || found->second != request.get()) return;
    current_.erase(found);
    // With no events, as when the system cancels a request, the listener only watches again.
    const bool reported = request->status.Status >= 0 && request->info.handle_count > 0;
    listener_.on_event(request->token, reported ? from_afd_events(request->info.events) : 0,
                       Afterwards::spent);
  }

  Listener& listener_;
  HANDLE port_ = nullptr;
  HANDLE afd_ = nullptr;
  std::unordered_map<int, Request*> current_;  // By descriptor, without the cancelled ones.
  size_t in_flight_ = 0;
  std::array<OVERLAPPED_ENTRY, 256> packets_;
};

}  // namespace

int open_iocp(Poller::Listener& listener, std::unique_ptr<Poller>& out) {
  return open_as<IocpPoller>(listener, out);
}

}  // namespace xtc::core
