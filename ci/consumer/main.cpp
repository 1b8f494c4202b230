// Prints what main.c prints, with an exception that crosses from one fiber to another.
#include <cstdio>
#include <stdexcept>
#include <xtc/xtc.hpp>

int main() {
  const xtc::Loop loop;
  auto first = loop.spawn([] {
    std::printf("first ");
    xtc::yield();
    throw std::runtime_error("unwound");
  });
  auto second = loop.spawn([&first] {
    std::printf("second ");
    try {
      first.get();
    } catch (const std::runtime_error& error) {
      std::printf("%s", error.what());
    }
  });
  loop.run();
}
