# The workloads on libxtc, compiled as a user's program is. harness/guest/jobs has what they share
# with the peers.
add_library(xtc-guest-workloads OBJECT cxx.cpp memory.cpp message.cpp spawn.cpp timer.cpp yield.cpp)
target_link_libraries(xtc-guest-workloads PRIVATE xtc-api)
set_target_properties(xtc-guest-workloads PROPERTIES UNITY_BUILD ${XTC_UNITY})
