// What a user's switch is like in every shape.
#include "harness/guest/abi/subject.hpp"

namespace xtc::guest::abi::subject {

void adopt_thread(void*) {}
void release_thread(void*) {}

}  // namespace xtc::guest::abi::subject
