#include "harness/guest/abi/glue/register_map.hpp"

#include <algorithm>
#include <cstring>

#include "harness/guest/abi/rig.hpp"
#include "harness/guest/session.hpp"
#include "harness/guest/verdict.hpp"

namespace xtc::guest::abi {
namespace {

using State = std::span<const unsigned char>;

// Enough for no four bits of a frame to follow a field's patterns by chance.
constexpr int samples = 6;

int shift_of(std::size_t place) { return place % 2 == 0 ? 0 : 4; }

bool holds(State state, std::size_t place, const Register& r, const unsigned char* value) {
  if (place / 2 + r.size > state.size()) return false;
  const unsigned char* bytes = &state[place / 2];
  if (r.role == Role::field) return (*bytes >> shift_of(place) & 15) == *value;
  return *bytes == *value && std::memcmp(bytes, value, r.size) == 0;
}

// Keeps the state at a call's first instruction.
struct FirstState final : StepObserver {
  bool on_step(const Step&) override {
    const State now = interrupted_state();
    state.assign(now.begin(), now.end());
    return false;
  }
  bool wants_calls() const override { return true; }
  int step_limit() const override { return 1; }

  std::vector<unsigned char> state;
};

void do_nothing() {}

void narrow_down(RegisterMap::Entry& entry, State state, const Context& caller, bool is_first) {
  const Register& r = *entry.of;
  const unsigned char* value = &caller.departure.registers[r.offset];
  if (!is_first) {
    std::erase_if(entry.places, [&](std::size_t place) { return !holds(state, place, r, value); });
    return;
  }
  for (std::size_t place = 0; place < 2 * state.size(); place += r.role == Role::field ? 1 : 8) {
    if (holds(state, place, r, value)) entry.places.push_back(place);
  }
  // The probe says so by putting a value of its own in the pattern's place.
  Snapshot asked{};
  plant_patterns(asked, caller.switch_number);
  const char* argument = convention().passing.fifth_argument;
  entry.takes_any_value = std::memcmp(&asked.registers[r.offset], value, r.size) == 0 &&
                          (argument == nullptr || r.name != argument);
}

}  // namespace

RegisterMap::RegisterMap() {
  for (const Register& r : convention().registers) {
    if (r.role == Role::saved || r.role == Role::field) entries_.push_back({&r});
  }
  FirstState watch;
  Rig rig({}, &watch);
  for (int sample = 0; sample < samples; ++sample) {
    rig.thread().switch_number = number_next_switch(rig.thread().name);
    rig.call("an empty function", {address_of(do_nothing), {}, 0});
    for (Entry& entry : entries_) narrow_down(entry, watch.state, rig.thread(), sample == 0);
  }
  for (Entry& entry : entries_) {
    if (entry.places.empty()) {
      abandon({protocol::Status::error, "cannot find " + entry.of->name + " in a signal's frame"});
    }
    // The probe builds each field in a scratch register, and those come first in a frame.
    if (entry.of->role == Role::field) entry.places = {entry.places.back()};
  }
}

RegisterValues RegisterMap::read_all(State state) const {
  RegisterValues values{};
  for (const Entry& entry : entries_) read(entry, state, values);
  return values;
}

void RegisterMap::read(const Entry& entry, State state, RegisterValues& values) {
  const std::size_t place = entry.places.front();
  unsigned char* value = &values[entry.of->offset];
  std::memcpy(value, &state[place / 2], entry.of->size);
  if (entry.of->role == Role::field) *value = *value >> shift_of(place) & 15;
}

void RegisterMap::write(const Entry& entry, const RegisterValues& values,
                        std::span<unsigned char> state) {
  const Register& r = *entry.of;
  RegisterValues before;
  read(entry, state, before);
  for (const std::size_t place : entry.places) {
    if (!holds(state, place, r, &before[r.offset])) continue;  // this frame lacks that record
    unsigned char* bytes = &state[place / 2];
    if (r.role == Role::field) {
      *bytes ^= (before[r.offset] ^ values[r.offset]) << shift_of(place);
    } else {
      std::memcpy(bytes, &values[r.offset], r.size);
    }
  }
}

}  // namespace xtc::guest::abi
