// The whole programs on Boost.Fiber, with its default scheduler and unguarded stacks of 64 KiB.
#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fixedsize_stack.hpp>
#include <boost/fiber/future.hpp>
#include <boost/fiber/mutex.hpp>
#include <boost/fiber/operations.hpp>

#include "harness/guest/jobs/programs.hpp"
#include "harness/guest/jobs/rounds.hpp"

namespace xtc::guest {
namespace {

namespace fibers = boost::fibers;

struct BoostFiber {
  static void run(auto body) { body(); }  // a thread is a fiber already
  static auto spawn(auto body) {
    return fibers::async(fibers::launch::post, std::allocator_arg,
                         fibers::fixedsize_stack(peer_stack_size), body);
  }
  static void yield() { boost::this_fiber::yield(); }
  static void sleep_for(std::chrono::milliseconds duration) {
    boost::this_fiber::sleep_for(duration);
  }

  using Mutex = fibers::mutex;

  // Its size is a power of two, and it holds one item less: 1, or 63 for 64.
  class Channel {
   public:
    explicit Channel(std::size_t room) : channel_(std::max<std::size_t>(room, 2)) {}
    void send(std::uint64_t item) { channel_.push(item); }
    bool receive(std::uint64_t& item) {
      return channel_.pop(item) == fibers::channel_op_status::success;
    }
    void close() { channel_.close(); }

   private:
    fibers::buffered_channel<std::uint64_t> channel_;
  };
};

[[maybe_unused]] const bool added = programs::add_all<BoostFiber>("boost-fiber");

}  // namespace
}  // namespace xtc::guest
