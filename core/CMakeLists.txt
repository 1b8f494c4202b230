# libxtc. `xtc-core` is all that does not depend on the substrate; a runtime is that and
# scheduler/fibers/switching.cpp.

find_package(Threads REQUIRED)
set(system $<IF:$<BOOL:${WIN32}>,windows,posix>)

# What code that runs on fibers must be compiled with: unwind tables, so that a cancel runs its
# clean-ups, and probes, so that a large frame cannot step over the guard.
set(fiber_flags -fexceptions)
if(NOT WIN32 AND NOT APPLE) # whose compilers always probe
  include(CheckCCompilerFlag)
  check_c_compiler_flag("-Werror -fstack-clash-protection" XTC_HAS_STACK_CLASH_PROTECTION)
  if(XTC_HAS_STACK_CLASH_PROTECTION)
    list(APPEND fiber_flags -fstack-clash-protection)
  endif()
endif()
list(TRANSFORM fiber_flags REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:C,CXX>:\\1>")

# The public headers and those flags, for targets that link no particular runtime.
add_library(xtc-api INTERFACE)
target_include_directories(xtc-api INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_options(xtc-api INTERFACE ${fiber_flags})

function(xtc_set_library_properties target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # GCC would pair neighbouring counters in a vector register, which slows every switch.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition;-fno-tree-slp-vectorize>")
  # perf follows frame pointers. AArch64 and PowerPC keep their chains without being asked.
  if(XTC_ARCH STREQUAL "x86_64")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-omit-frame-pointer>)
  endif()
endfunction()

set(scheduler_sources
  cycle.cpp event_pump.cpp loop.cpp loop_api.cpp runner.cpp thread_setup.cpp
  fibers/overflow.cpp
  remote/inbox.cpp remote/routing.cpp
  tasks/cancel.cpp tasks/deadlines.cpp tasks/lifecycle.cpp tasks/storage.cpp tasks/wind_down.cpp
  timers/callbacks.cpp timers/timer_queue.cpp
  wait/children.cpp wait/join.cpp wait/park.cpp wait/queue.cpp wait/selection.cpp wait/step.cpp
  wait/thread_parker.cpp wait/wait.cpp wait/wakers.cpp)
list(TRANSFORM scheduler_sources PREPEND scheduler/)
set(runtime_sources
  base/basics.cpp base/biased_lock.cpp base/exceptions.cpp base/lifetime.cpp base/spin_lock.cpp
  base/threads.cpp
  memory/stack_pool.cpp
  ${scheduler_sources}
  threads/blocking.cpp threads/blocking_pool.cpp threads/executor.cpp threads/executor_api.cpp
  threads/sharing.cpp)
set(sync_sources
  process/mailbox.cpp process/process.cpp process/ties.cpp
  sync/batch.cpp sync/batch_spawn.cpp sync/channel.cpp sync/condition.cpp sync/group.cpp
  sync/local.cpp sync/mutex.cpp sync/semaphore.cpp)
set(reactor_sources reactor/bare_poller.cpp reactor/descriptors.cpp reactor/reactor.cpp)
set(transfer_sources io/api.cpp io/descriptor_wait.cpp io/operation.cpp io/socket.cpp)
set(inspect_sources inspect/layout.cpp inspect/report.cpp inspect/snapshot.cpp)
set(service_sources io/dial.cpp io/file.cpp io/signal.cpp)
set(system_sources system/network.cpp system/files_${system}.cpp system/signals_${system}.cpp)
add_library(xtc-core OBJECT ${runtime_sources} ${sync_sources} ${reactor_sources} ${transfer_sources}
  ${inspect_sources} ${service_sources} ${system_sources}
  memory/pages_${system}.cpp scheduler/fibers/overflow_${system}.cpp system/${system}.cpp)
target_link_libraries(xtc-core PUBLIC Threads::Threads PRIVATE xtc-api)
target_compile_definitions(xtc-core PRIVATE XTC_VERSION="${PROJECT_VERSION}")
if(NOT WIN32)
  # Or fstat fails for a large file on a 32-bit system.
  target_compile_definitions(xtc-core PRIVATE _FILE_OFFSET_BITS=64)
endif()
xtc_set_library_properties(xtc-core)

# As one unit they compile four times sooner, and inline across files without LTO.
option(XTC_UNITY "Compile groups of sources as one unit; linters need it off" ON)
set_target_properties(xtc-core PROPERTIES UNITY_BUILD ${XTC_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${runtime_sources} PROPERTIES UNITY_GROUP runtime)
set_source_files_properties(${sync_sources} PROPERTIES UNITY_GROUP sync)
set_source_files_properties(${reactor_sources} PROPERTIES UNITY_GROUP reactor)
set_source_files_properties(inspect/report.cpp inspect/snapshot.cpp PROPERTIES UNITY_GROUP inspect)
set_source_files_properties(${service_sources} PROPERTIES UNITY_GROUP services)
set_source_files_properties(${system_sources} PROPERTIES UNITY_GROUP system)
# A transfer inlines all the way down to its system call; io/api.cpp says why.
set_source_files_properties(${transfer_sources} system/posix.cpp PROPERTIES UNITY_GROUP transfer)

add_subdirectory(poller)

# xtc_add_runtime(<target> <substrate> [STATIC] [EXCLUDE_FROM_ALL])
function(xtc_add_runtime target substrate)
  add_library(${target} ${ARGN}
    ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/scheduler/fibers/switching.cpp $<TARGET_OBJECTS:xtc-core>)
  xtc_set_library_properties(${target})
  get_target_property(system_libraries xtc-core INTERFACE_LINK_LIBRARIES)
  list(FILTER system_libraries EXCLUDE REGEX "xtc-api|^::@")
  target_link_libraries(${target} PRIVATE
    $<BUILD_INTERFACE:xtc-substrate-${substrate}> ${system_libraries})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include>)
  get_target_property(flags xtc-api INTERFACE_COMPILE_OPTIONS)
  target_compile_options(${target} PUBLIC ${flags})
  target_compile_features(${target} PUBLIC cxx_std_20) # for <xtc/xtc.hpp>
endfunction()

xtc_add_runtime(xtc ${XTC_DEFAULT_SUBSTRATE})
if("asm-lean" IN_LIST XTC_SUBSTRATES)
  xtc_add_runtime(xtc-lean asm-lean)
else()
  xtc_add_runtime(xtc-lean ${XTC_DEFAULT_SUBSTRATE})
endif()
set_target_properties(xtc xtc-lean PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(xtc-lean PROPERTIES EXPORT_NAME lean)
add_library(xtc::xtc ALIAS xtc)
add_library(xtc::lean ALIAS xtc-lean)

if(XTC_BUILD_GUESTS)
  list(TRANSFORM XTC_FOREIGN_SHAPES PREPEND foreign- OUTPUT_VARIABLE foreign_substrates)
  foreach(substrate IN LISTS XTC_SUBSTRATES foreign_substrates)
    xtc_add_runtime(xtc-runtime-${substrate} ${substrate} STATIC EXCLUDE_FROM_ALL)
  endforeach()
endif()

if(XTC_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(api_test)
endif()

# The data structures. The runtime's behaviour is tested by the battery, in harness/guest/checks.
if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-core-test
    memory/handle_pool_test.cpp scheduler/timers/timer_queue_test.cpp
    base/exceptions.cpp base/lifetime.cpp base/spin_lock.cpp memory/pages_${system}.cpp
    scheduler/timers/timer_queue.cpp)
  target_link_libraries(xtc-core-test PRIVATE xtc-api GTest::gtest_main)
  add_test(NAME core-structures COMMAND xtc-core-test)
endif()
