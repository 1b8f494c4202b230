#include "core/io/dial.hpp"

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "core/io/descriptor_wait.hpp"
#include "core/scheduler/wait/park.hpp"
#include "core/scheduler/wait/selection.hpp"
#include "core/system/network.hpp"
#include "core/system/system.hpp"
#include "core/threads/blocking_pool.hpp"

namespace xtc::core {
namespace {

// Nothing can interrupt the system's resolver. So a lookup shares no memory with its caller, who
// may leave at any time, and it keeps itself alive while the pool has it.
class Lookup final : BlockingJob {
 public:
  Lookup(const char* host, uint16_t port) : host_(host), port_(port) {}

  static int start(const std::shared_ptr<Lookup>& lookup) {
    lookup->self_ = lookup;
    const int status = lookup->submit();
    if (status != XTC_OK) lookup->self_.reset();
    return status;
  }
  void abandon() {
    if (take_back()) self_.reset();
  }

  // Whom to wake when it is done. False if it is done already.
  bool set_wait(Wait* wait) {
    const std::lock_guard lock(mutex_);
    wait_ = is_done_ ? nullptr : wait;
    return !is_done_;
  }

  // Wait::pending until it is done.
  int result(std::span<const xtc_address_t>& out) {
    const std::lock_guard lock(mutex_);
    if (!is_done_) return Wait::pending;
    out = addresses_;
    errno = error_;
    return status_;
  }

 private:
  void run() override {
    status_ = network::resolve(host_.c_str(), port_, addresses_);
    error_ = errno;
  }

  void finish() override {
    const std::shared_ptr<Lookup> last_use = std::move(self_);
    WakeList wakes;
    const std::lock_guard lock(mutex_);
    is_done_ = true;
    if (wait_ != nullptr && wait_->waiter->claim(*wait_)) wakes.add(*wait_, Wait::retry);
  }

  std::shared_ptr<Lookup> self_;
  std::string host_;
  uint16_t port_;
  std::vector<xtc_address_t> addresses_;
  int status_ = XTC_OK;
  int error_ = 0;

  std::mutex mutex_;
  Wait* wait_ = nullptr;
  bool is_done_ = false;
};

class Dial final : public DescriptorWait {
 public:
  explicit Dial(xtc_io_request_t* request) : request_(*request) { request_.new_socket = nullptr; }
  ~Dial() override {
    const int error = errno;
    drop_socket();
    if (is_looking_up()) lookup_->abandon();
    lookup_.reset();
    errno = error;
  }

  int attempt(bool /*will_wait*/) override {
    int result = left_.empty() ? find_addresses() : XTC_OK;
    if (result != XTC_OK) return result;
    while ((result = try_first_address()) == XTC_E_IO) {
      // A family that this machine lacks says less than another address's refusal.
      const bool says_little =
          errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL || errno == ENETUNREACH;
      if (error_ == 0 || !says_little) error_ = errno;
      drop_socket();
      left_ = left_.subspan(1);
      move_on_at_ = never;
      if (left_.empty()) return system::failure_with(error_);
    }
    return result;
  }

  int enlist() override {
    if (is_looking_up()) {
      waiter->describe(WaitKind::host_name, 0, true);
      return lookup_->set_wait(this) ? pending : retry;
    }
    share_out_time();
    return file_.fd >= 0 ? watch(file_, io_writable) : nap(-1);
  }

  void withdraw() override {
    if (is_looking_up()) lookup_->set_wait(nullptr);
    DescriptorWait::withdraw();
  }

 private:
  bool is_looking_up() const { return lookup_ != nullptr && left_.empty(); }

  int find_addresses() try {
    if (lookup_ != nullptr) return lookup_->result(left_);
    if (request_.socket != nullptr) return XTC_E_INVAL;
    const auto* text = static_cast<const char*>(request_.data);
    const bool is_path = request_.op == XTC_IO_OP_DIAL_UNIX;
    int result =
        is_path ? network::parse_path(text, only_) : network::parse(text, request_.port, only_);
    if (result == XTC_OK) left_ = {&only_, 1};
    if (result == XTC_OK || is_path || *text == '\0') return result;
    lookup_ = std::make_shared<Lookup>(text, request_.port);
    result = Lookup::start(lookup_);
    return result == XTC_OK ? pending : result;
  } catch (const std::bad_alloc&) {
    return XTC_E_NOMEM;
  }

  int try_first_address() {
    int result = file_.fd >= 0 ? system::finish_connect(file_.fd) : start_connecting();
    if (result == XTC_E_AGAIN && now() >= move_on_at_) return system::failure_with(ETIMEDOUT);
    if (result == XTC_E_AGAIN || result == system::try_later) return pending;
    if (result == XTC_OK) result = adopt_socket(file_.fd, true, request_.new_socket);
    if (result == XTC_OK) file_.fd = -1;
    return result;
  }

  int start_connecting() {
    int number = -1;
    const int result = network::start_dialing(left_.front(), number);
    if (result != XTC_OK && result != XTC_E_AGAIN) return result;
    const int found = find_descriptor(number, file_);
    return found == XTC_OK ? result : found;
  }

  // An address that never answers must leave time for those behind it.
  void share_out_time() {
    if (left_.size() == 1 || waiter->wake_time() == never) return;
    if (move_on_at_ == never) {
      const Deadline start = now();
      move_on_at_ = start + (waiter->wake_time() - start) / 2;
    }
    waiter->retry_by(move_on_at_);
  }

  void drop_socket() {
    if (file_.fd >= 0) network::discard(std::exchange(file_.fd, -1));
  }

  xtc_io_request_t& request_;
  std::shared_ptr<Lookup> lookup_;
  xtc_address_t only_{};                 // if there is nothing to look up
  std::span<const xtc_address_t> left_;  // beginning with the one that is being tried
  OpenFile file_;                        // its own, until it is handed over
  Deadline move_on_at_ = never;
  int error_ = 0;
};

}  // namespace

int dial(xtc_io_request_t& request) { return wait_for<Dial>(request.timeout_ns, &request); }

xtc_case_t dial_case(xtc_io_request_t& request) { return make_case<Dial>(&request); }

}  // namespace xtc::core
