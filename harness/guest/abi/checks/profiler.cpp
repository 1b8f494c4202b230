#include <unwind.h>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

#ifdef __ARM_EABI_UNWINDER__
constexpr bool unwinds_from_anywhere = false;
#else
constexpr bool unwinds_from_anywhere = true;
#endif

// GCC's own unwind information is wrong in the delay slot of SPARC's `return`.
bool is_beyond_description([[maybe_unused]] Word pc) {
#ifdef __sparc__
  return (at<std::uint32_t>(pc - 4) & 0xc1f80000) == 0x81c80000;
#elif defined(__powerpc64__)
  // And libgcc reads through a null pointer at any `bctrl` that is followed by `ld r2`.
  return at<std::uint32_t>(pc) == 0x4e800421 && at<std::uint32_t>(pc + 4) >> 16 == 0xe841;
#else
  return false;
#endif
}

class Sampler final : public StepObserver {
 public:
  // Where a walk crashed or did not end; else 0.
  Word culprit() const { return culprit_; }
  bool is_endless() const { return is_endless_; }
  int walks() const { return walks_; }

 private:
  bool wants_steps() const override { return !is_endless_; }

  bool on_step(const Step& step) override {
    if (step.signals_blocked || is_beyond_description(step.pc)) return false;
    constexpr int most_frames = 200;
    culprit_ = step.pc;  // and so it stays if the walk crashes
    const int frames = count_frames(most_frames);
    is_endless_ = frames == most_frames;
    if (!is_endless_) culprit_ = 0;
    if (frames > 0) ++walks_;
    return false;
  }

  volatile Word culprit_ = 0;
  bool is_endless_ = false;
  int walks_ = 0;
};

}  // namespace

CHECK("abi/profiler", "A backtrace from any instruction of a switch comes to an end") {
  if (!unwinds_from_anywhere) skip("Arm's unwind tables are exact only at calls");
  // The first walk allocates, which it must not do in a handler.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NO_REASON; }, nullptr);

  {
    Rig plain({});
    plain.tour();
    plain.defects().fail_if_any();
  }
  Sampler sampler;
  Rig rig({}, &sampler);
  rig.tour();
  if (sampler.culprit() == 0) {
    if (steps_use_the_stack && !rig.defects().empty())
      skip("no interruption is safe: see abi/signal");
    rig.defects().fail_if_any();
    if (sampler.walks() == 0) skip("the unwinder here cannot walk out of a signal handler");
    return;
  }
  warn(text(
      "a profiler's backtrace from %s %s. Make the unwind information there follow the "
      "stack pointer, or say that there is no caller",
      describe_code(sampler.culprit()).c_str(), sampler.is_endless() ? "never ends" : "crashes"));
}

}  // namespace xtc::guest::abi
