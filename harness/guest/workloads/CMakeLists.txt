# The workloads on libxtc, compiled as a user's program is. harness/guest/jobs has what they share
# with the peers.
add_library(xtc-guest-workloads OBJECT cxx.cpp memory.cpp message.cpp spawn.cpp timer.cpp yield.cpp)
target_link_libraries(xtc-guest-workloads PRIVATE xtc-api)
set_target_properties(xtc-guest-workloads PROPERTIES UNITY_BUILD ${XTC_UNITY})

# Apart from the rest, since Windows' socket headers define common words as macros.
target_sources(xtc-guest-workloads PRIVATE echo.cpp)
set_source_files_properties(echo.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# They would only measure an emulator, and take long to compile.
if(NOT CMAKE_CROSSCOMPILING)
  target_sources(xtc-guest-workloads PRIVATE programs.cpp)
  set_source_files_properties(programs.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
