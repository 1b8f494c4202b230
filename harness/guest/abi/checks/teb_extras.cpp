// Two more fields of the TEB that Windows keeps for each of its own fibers. The checker does not
// need them, so they pass through the probe untouched.
#include <algorithm>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

const char* unless_teb() { return convention().has_teb ? nullptr : "only Windows has a TEB"; }

template <class T>
T& teb_field(Word offset) {
  Word teb = 0;
#ifdef _WIN64
  asm volatile("movq %%gs:0x30, %0" : "=r"(teb));
#endif
  asm volatile("" : "+r"(teb) : : "memory");  // a switch writes there
  return at<T>(teb + offset);
}

constexpr Word fiber_data = 0x20;
constexpr Word guaranteed_stack_bytes = 0x1748;

// A switch that is built on the system's fibers makes one of the thread, sooner or later.
void skip_on_system_fibers(Rig& rig) {
  const Word before = teb_field<Word>(fiber_data);
  rig.tour();
  rig.defects().fail_if_any();
  constexpr Word version_of_a_plain_thread = 0x1e00;
  const Word after = teb_field<Word>(fiber_data);
  if (std::max(before, after) > version_of_a_plain_thread) {
    skip("the system keeps this field for its own fibers");
  }
}

// Each context sets the field to a value of its own, and must find that again.
template <class T>
void check_teb_field(Word offset, const char* name, const char* harm) {
  volatile T& field = teb_field<T>(offset);
  Rig rig({});
  skip_on_system_fibers(rig);
  const T original = field;
  Context* contexts[] = {&rig.thread(), &rig.spawn(), &rig.spawn()};
  const auto value_of = [](int index) { return T{0x1000} * static_cast<T>(index + 2); };
  std::string trouble;
  int running = 0;
  for (const int next : {1, 2, 1, 0, 2, 0}) {
    const bool at_entry = !contexts[next]->started;
    field = value_of(running);
    rig.switch_to(*contexts[next]);
    const T found = field;
    if (at_entry && static_cast<std::uint32_t>(found) == stack_poison && trouble.empty()) {
      trouble = "holds garbage in a new context";
    } else if (!at_entry && found != value_of(next) && trouble.empty()) {
      trouble = found == value_of(running) ? "leaks from one context into the next"
                                           : "is not kept across a switch";
    }
    running = next;
  }
  field = original;
  rig.defects().fail_if_any();
  if (!trouble.empty()) {
    warn(text("the TEB's %s (gs:%s) %s, %s", name, hex(offset).c_str(), trouble.c_str(), harm));
  }
}

}  // namespace

CHECK("abi/teb-fiber-data", "On Windows, each context has its own current fiber",
      .why_not = unless_teb) {
  check_teb_field<Word>(fiber_data, "FiberData",
                        "which misleads a program that also uses Win32 fibers");
}

CHECK("abi/teb-guarantee", "On Windows, each context has its own stack guarantee",
      .why_not = unless_teb) {
  check_teb_field<std::uint32_t>(guaranteed_stack_bytes, "GuaranteedStackBytes",
                                 "so SetThreadStackGuarantee on one stack applies to another");
}

}  // namespace xtc::guest::abi
