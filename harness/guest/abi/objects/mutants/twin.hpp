#pragma once

[[gnu::noinline]] inline int next_number() {
  static int number;
  return ++number;
}
