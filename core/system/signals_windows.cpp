// The C runtime calls a handler on a thread of its own, or inside raise, so it may take locks.
#include <csignal>

#include "core/system/signals.hpp"
#include "xtc.h"

namespace xtc::core::signals {
namespace {

struct Caught {
  std::atomic<void (*)()> announce;  // null unless it is caught
  void (*earlier)(int);
};
Caught caught[largest + 1];

void on_signal(int number) {
  const auto announce = caught[number].announce.load();
  if (announce == nullptr) return;
  std::signal(number, on_signal);  // a handler serves only once
  ++arrived[number];
  announce();
}

}  // namespace

// Threads have no masks.
void Admission::follow_changes() {}
Admission::~Admission() { update(); }

bool can_be_caught(int number) {
  return number == SIGINT || number == SIGTERM || number == SIGBREAK;
}

int start_catching(int number, void (*announce)()) {
  if (caught[number].announce.exchange(announce) == nullptr)
    caught[number].earlier = std::signal(number, on_signal);
  return XTC_OK;
}

int stop_catching(int number) {
  if (caught[number].announce.exchange(nullptr) != nullptr)
    std::signal(number, caught[number].earlier);
  return XTC_OK;
}

void reset_in_child() {}

}  // namespace xtc::core::signals
