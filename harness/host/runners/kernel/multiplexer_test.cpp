#include "harness/host/runners/kernel/multiplexer.hpp"

#include <deque>

#include "harness/host/runners/kernel/local_socket.hpp"
#include "harness/host/system/process.hpp"
#include "harness/host/system/scratch.hpp"
#include "harness/host/testing.hpp"

namespace xtc::host {
namespace {

using protocol::Frame;
using namespace std::chrono_literals;

// The test plays the virtual machine, against the real relay.
struct Multiplexing : testing::Test {
  Scratch scratch;
  std::filesystem::path socket = scratch.path() / "console";
  Multiplexer multiplexer{socket};
  Descriptor machine = local_socket(socket.native(), connect);
  protocol::FrameReader reader;
  std::deque<Frame> frames;

  Invocation relay(const std::string& place) const { return {{XTC_RELAY, socket, place}}; }
  void send(const Frame& frame) const { protocol::send_frame(machine.get(), frame); }

  Frame next_frame() {
    while (frames.empty() &&
           reader.read(machine.get(), [&](const Frame& frame) { frames.push_back(frame); })) {
    }
    Frame frame = frames.at(0);
    frames.pop_front();
    return frame;
  }

  static Ending finish(Child& child) {
    while (child.wait(Clock::now() + 1min) == Child::Event::text) {
    }
    return child.ending();
  }
};

TEST_F(Multiplexing, EachRelayGetsItsOwnBytesAndStatus) {
  Child first(relay("one"));
  const Frame one = next_frame();
  Child second(relay("two"));
  const Frame two = next_frame();
  EXPECT_EQ(one.bytes + two.bytes, "onetwo");

  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  send({two.session, Frame::output, every_byte});
  protocol::write_all(machine.get(), "[ 1.0] the kernel speaks\n@\n@1 o 6\n@1 o xy\n");
  send({one.session, Frame::errors, "trouble"});
  send({one.session, Frame::ended, "3"});
  send({two.session, Frame::ended, "0"});

  EXPECT_EQ(finish(first).exit_status, 3);
  EXPECT_EQ(first.output() + "|" + first.errors(), "|trouble");
  EXPECT_TRUE(finish(second).clean());
  EXPECT_EQ(second.output(), every_byte);
}

TEST_F(Multiplexing, AKilledRelayStopsItsGuest) {
  std::optional<Child> child(relay("one"));
  const int session = next_frame().session;
  child.reset();
  Frame frame = next_frame();
  if (frame.kind == Frame::input) frame = next_frame();  // it may see its input close first
  EXPECT_EQ(frame.kind, Frame::stop);
  EXPECT_EQ(frame.session, session);
}

TEST_F(Multiplexing, APanicEndsEachRelayWithTheKernelsWords) {
  Child child(relay("one"));
  next_frame();
  protocol::write_all(machine.get(), "Kernel panic\n");
  machine = {};
  EXPECT_EQ(finish(child).exit_status, 255);
  EXPECT_THAT(child.errors(), testing::HasSubstr("Kernel panic"));
  Child later(relay("two"));
  EXPECT_EQ(finish(later).exit_status, 255);
}

}  // namespace
}  // namespace xtc::host
