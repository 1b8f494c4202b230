// The watched calls: planting patterns in one, judging its return, and giving its values back.
//
// A call's return address is replaced as well, by an address of its own where there is no code. Its
// return then faults, and says which call it is, on any thread or stack and however often. Calls
// that are not watched meet no breakpoint on their way back.
#pragma once

#include <deque>
#include <set>

#include "harness/host/watch/image.hpp"
#include "harness/rules/symptoms.hpp"

namespace xtc::host::watch {

struct Call {
  int number;  // from 1
  std::string routine;
  std::string site;
  Word sp;
  Word link;
  std::vector<Blob> own;    // what the program had in each register
  std::vector<Blob> given;  // what the routine got
  rules::FpSetting own_fp;
  rules::FpSetting given_fp;
  bool fp_is_certain = true;  // that the routine had its chance to save given_fp
  bool returned = false;
  bool unwound = false;
};

// The last call that a thread made, until some call returns on that thread.
struct Departure {
  Call* call = nullptr;
  rules::FpSetting fp{};  // what a switch that leaks it would hand on
};

struct Findings {
  explicit Findings(const rules::Convention& convention)
      : registers(convention), fp_control(convention), entry(convention) {}

  rules::Defects registers;
  rules::Defects fp_control;
  rules::Defects entry;

  // A return counts as a switch only if another call's patterns were in the registers meanwhile.
  std::size_t calls = 0;
  std::size_t switches = 0;
  std::size_t fp_switches = 0;  // those with different settings on their two sides
  std::size_t entries = 0;
  std::set<std::string> sites;
  Words routines;  // that were called
  Words unjudged;  // registers
};

class Calls {
 public:
  Calls(Cpu& cpu, Findings& findings);

  bool any_suspended() const;
  // Whether a call that has not returned was made just above this place on a stack.
  bool is_suspended_near(Word sp) const;

  // At a routine's first instruction.
  Call& plant(const std::string& routine, const Image& image);
  void plant_fp_control(Call& call);
  // Undoes that in the running context. Returns whether the planted setting was still there.
  bool withdraw_fp_control(const Call& call);

  // The call whose return leads to `pc`, if any.
  Call* returning_to(Word pc);
  // Judges it, gives it its own values, and sends it to its real return address.
  void finish(Call& call, const Departure& from);

  // At the start of a throw: takes the patterns out of the frames that may be unwound.
  void clear_for_unwinding();

 private:
  Word trap_of(const Call& call) const;
  Word planted_link(const Call& call) const;
  void judge_registers(const Call& call, const Call* from, const std::string& when);
  void judge_fp_control(const Call& call, const Departure& from, const std::string& when);
  void restore_fp_control(const Call& call, const Departure& from);
  rules::Origin origin_of(const Blob& found, const rules::Register& r, const Call& call,
                          const Call* from) const;
  void clear_frames(Call& call);

  Cpu& cpu_;
  const Machine& machine_;
  const rules::Convention& convention_;
  Findings& findings_;
  std::vector<rules::Register> registers_;  // those that are judged
  std::deque<Call> calls_;
};

}  // namespace xtc::host::watch
