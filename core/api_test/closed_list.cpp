// Awaits AWAITED in a stackless fiber. The tests compile it with things on and off the list.
#include <xtc/xtc.hpp>

#include <coroutine>

#ifndef AWAITED
#define AWAITED xtc::co::yield()
#endif

xtc::Stackless<> other() { co_return; }

xtc::Stackless<> fiber() { co_await AWAITED; }
