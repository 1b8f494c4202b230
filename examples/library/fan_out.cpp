// Fibers wait side by side; values and exceptions come back through their tasks.
#include <xtc/xtc.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

using namespace std::chrono_literals;

static std::string look_up(int key) {
  xtc::sleep_for(10ms);  // parks this fiber only
  if (key == 2) throw std::out_of_range("no such key");
  return "value " + std::to_string(key);
}

int main() {
  const xtc::Loop loop;
  std::vector<xtc::Task<std::string>> lookups;
  for (const int key : {1, 2, 3}) lookups.push_back(loop.spawn([key] { return look_up(key); }));

  for (auto& lookup : lookups) {
    try {
      std::puts(lookup.get().c_str());
    } catch (const std::out_of_range& error) {
      std::puts(error.what());
    }
  }
}
