# The host's side: selects, builds, runs and measures guests, and fills a report.
# run_job.cpp is the way in. Each folder uses only those above it:
#
#   system/      children, threads, signals, temporary folders, the terminal
#   selection/   what the user asked for: targets, substrates, a switch of their own
#   toolchain/   the tools, and building guests with them; the cache
#   runners/     the ways to start a guest: natively, QEMU, Wine, a command, a booted kernel
#   client/      requests to a running guest, and what its answers amount to
#   plan/        guests that are ready, and the checks and workloads that each gets
#   verify/      running the checks
#   measure/     timing the workloads, and counting their instructions
#   watch/       judging the switch inside a user's own program, which needs no guest
find_package(benchmark REQUIRED)
find_package(Boost 1.78 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

block()
  foreach(table cross/targets.json core/poller/pollers.json)
    cmake_path(GET table STEM name)
    file(READ ${PROJECT_SOURCE_DIR}/${table} ${name}_json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${table})
  endforeach()

  cmake_path(GET CMAKE_CXX_COMPILER FILENAME compiler_command)
  string(REPLACE "GNU" "g++" compiler_family ${CMAKE_CXX_COMPILER_ID})
  string(REPLACE "Clang" "clang++" compiler_family ${compiler_family})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" compiler_flags)

  file(RELATIVE_PATH installed_guests
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/xtcbench")
  file(RELATIVE_PATH installed_sources
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/xtcbench/src")
  configure_file(system/build_facts.cpp.in build_facts.cpp @ONLY)
endblock()

set(rules ${PROJECT_SOURCE_DIR}/harness/rules)
file(GLOB conventions CONFIGURE_DEPENDS ${rules}/targets/*.cpp)
add_library(xtc-host STATIC
  ${rules}/convention.cpp ${rules}/defects.cpp ${rules}/symptoms.cpp ${rules}/targets.cpp
  ${conventions}
  ${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp
  system/console.cpp system/interrupt.cpp system/parallel.cpp system/process.cpp system/scratch.cpp
  system/elf_file.cpp system/spawn.cpp system/words.cpp
  selection/manifest.cpp selection/names.cpp selection/subjects.cpp selection/targets.cpp
  selection/user_switch.cpp selection/waiver.cpp
  toolchain/cache.cpp toolchain/code_marks.cpp toolchain/guest_build.cpp toolchain/installation.cpp
  toolchain/switch_build.cpp toolchain/symbols.cpp toolchain/tools.cpp
  toolchain/fact_table.cpp toolchain/inlined_copy.cpp toolchain/inspection.cpp
  toolchain/switch_tools.cpp toolchain/text_relocations.cpp
  runners/command_runner.cpp runners/qemu_runner.cpp runners/runner.cpp runners/wine_runner.cpp
  runners/kernel/kernel_runner.cpp runners/kernel/multiplexer.cpp
  client/catalog.cpp client/guest.cpp client/transcript.cpp
  plan/run_plan.cpp plan/plan.cpp plan/peer_switch.cpp plan/rerun.cpp
  verify/conclusion.cpp verify/crash.cpp verify/debugger.cpp verify/verifier.cpp
  verify/waiving.cpp
  measure/benchmark_driver.cpp measure/instructions.cpp measure/measure.cpp measure/measured.cpp
  measure/noise.cpp measure/timing.cpp
  run_job.cpp)
target_link_libraries(xtc-host
  PUBLIC xtc-protocol xtc-report fmt::fmt PkgConfig::libelf
  PRIVATE benchmark::benchmark Boost::headers PkgConfig::xxhash Threads::Threads)
# This code waits for other programs; optimising it further would only lengthen the first build.
target_compile_options(xtc-host PRIVATE -O1)
add_subdirectory(watch)

add_executable(xtc-relay runners/kernel/relay.cpp)
set_target_properties(xtc-relay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/guests)
add_dependencies(xtc-host xtc-relay)

if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-host-test
    system/process_test.cpp
    selection/manifest_test.cpp selection/subjects_test.cpp selection/targets_test.cpp selection/waiver_test.cpp
    toolchain/cache_test.cpp
    runners/command_runner_test.cpp runners/kernel/multiplexer_test.cpp
    client/transcript_test.cpp
    plan/plan_test.cpp
    verify/verifier_test.cpp verify/waiving_test.cpp
    measure/benchmark_driver_test.cpp measure/instructions_test.cpp measure/measure_test.cpp
    measure/noise_test.cpp)
  target_link_libraries(xtc-host-test PRIVATE xtc-host GTest::gmock GTest::gtest_main)
  target_compile_options(xtc-host-test PRIVATE -O0 -Wno-missing-field-initializers)
  set_source_files_properties(runners/kernel/multiplexer_test.cpp PROPERTIES
    COMPILE_DEFINITIONS XTC_RELAY="$<TARGET_FILE:xtc-relay>")
  add_test(NAME host COMMAND xtc-host-test)
endif()
