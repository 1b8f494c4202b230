#include "harness/guest/abi/checks/inspections.hpp"
#include "harness/guest/check.hpp"

namespace xtc::guest::abi {
namespace {

Word own_thread_pointer;  // of the thread that plays the rig

// It fails at once, since the checker may now run on another thread's variables itself.
void inspect_thread_pointer(const Hop& hop, Defects&) {
  Defects reserved;
  inspect_reserved_registers(hop, reserved);
  if (reserved.empty() && thread_pointer() == own_thread_pointer) return;
  fail(
      "the switch takes the thread pointer along, so a context that moves to another thread uses "
      "the first one's thread-local variables and errno: " +
      (reserved.empty() ? hop.when() : reserved.symptoms()));
}

// Whatever is lost on one thread too is another check's finding.
Defects defects_on_one_thread() {
  Rig rig({inspect_registers, inspect_entry, inspect_teb});
  rig.tour();
  return rig.defects();
}

}  // namespace

CHECK("abi/threads", "A context can be suspended on one thread and resumed on another") {
  const Defects known = defects_on_one_thread();
  if (known.has(Rig::derailed)) fail("even on one thread, " + known.explain());

  Rig rig({inspect_thread_pointer, inspect_registers, inspect_entry, inspect_teb});
  const Word first_thread_pointer = own_thread_pointer = thread_pointer();
  Context& suspended = rig.spawn();
  Context& unstarted = rig.spawn();
  Context* from_elsewhere = nullptr;
  for (Context* next : {&suspended, &rig.thread()}) rig.switch_to(*next);

  stage("resuming a context on a second thread");
  rig.on_another_thread([&] {
    own_thread_pointer = thread_pointer();
    from_elsewhere = &rig.spawn();
    for (Context* next : {&suspended, &unstarted, &rig.thread()}) rig.switch_to(*next);
  });

  stage("resuming a context whose thread has ended");
  own_thread_pointer = first_thread_pointer;
  for (Context* next : {&unstarted, from_elsewhere, &suspended, &rig.thread()}) {
    if (next != nullptr) rig.switch_to(*next);
  }
  rig.defects().beyond(known).fail_if_any();
}

}  // namespace xtc::guest::abi
