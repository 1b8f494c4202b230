# The checks of the runtime above the switch.
add_library(xtc-guest-checks OBJECT
  cxx/fibers.cpp
  cxx/stackless.cpp
  exec/blocking.cpp
  exec/executor.cpp
  fiber/await.cpp
  fiber/bare_frame.c
  fiber/c_frame.c
  fiber/cancel.cpp
  fiber/cleanup.cpp
  fiber/stacks.cpp
  fiber/state.cpp
  fiber/yield.cpp
  inspect/dump.cpp
  loop/arguments.cpp
  loop/descriptors.cpp
  loop/memory.cpp
  loop/random_programs.cpp
  loop/run.cpp
  loop/steps.cpp
  loop/threads.cpp
  loop/timers.cpp
  proc/exit.cpp
  proc/mailbox.cpp
  stress/load.cpp
  stress/memory.cpp
)
target_link_libraries(xtc-guest-checks PRIVATE xtc-api)

# Much of the time to compile a check goes to the standard headers, so they are read once a batch.
set_target_properties(xtc-guest-checks PROPERTIES UNITY_BUILD ${XTC_UNITY} UNITY_BUILD_BATCH_SIZE 14)

set_source_files_properties(fiber/bare_frame.c PROPERTIES COMPILE_OPTIONS
  "-fno-exceptions;-fno-unwind-tables;-fno-asynchronous-unwind-tables;-fno-lto")

# Their speed does not matter, and they are compiled for every target.
target_compile_options(xtc-guest-checks PRIVATE $<$<CONFIG:Release>:-O1>)

set(posix_checks exec/posix.cpp)
if(WIN32)
  set(posix_checks exec/without_posix.cpp)
endif()

# Those that use the C++ API's templates throughout.
add_library(xtc-guest-sync OBJECT
  sync/channels.cpp sync/groups.cpp sync/locks.cpp sync/random_traffic.cpp sync/scopes.cpp
  sync/waits.cpp
  cxx/bytes.cpp cxx/children.cpp cxx/elsewhere.cpp cxx/starvation.cpp
  ${posix_checks})
target_link_libraries(xtc-guest-sync PRIVATE xtc-api)
set_target_properties(xtc-guest-sync PROPERTIES UNITY_BUILD ${XTC_UNITY} UNITY_BUILD_BATCH_SIZE 6)
target_compile_options(xtc-guest-sync PRIVATE $<$<CONFIG:Release>:-O1>)
target_sources(xtc-guest-checks INTERFACE $<TARGET_OBJECTS:xtc-guest-sync>)

# What the checks share. io/kqueue_double links it too.
set(memory_probe support/memory_probe_posix.cpp)
if(WIN32)
  set(memory_probe support/memory_probe_windows.cpp)
endif()
add_library(xtc-guest-support OBJECT
  support/callback.cpp support/guards.cpp support/log.cpp support/messages.cpp support/scene.cpp
  support/threads.cpp ${memory_probe})
target_link_libraries(xtc-guest-support PRIVATE xtc-api)
set_target_properties(xtc-guest-support PROPERTIES UNITY_BUILD ${XTC_UNITY})
# Windows' headers define common words as macros.
set_source_files_properties(${memory_probe} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(xtc-guest-support PRIVATE $<$<CONFIG:Release>:-O1>)
target_sources(xtc-guest-checks INTERFACE $<TARGET_OBJECTS:xtc-guest-support>)
