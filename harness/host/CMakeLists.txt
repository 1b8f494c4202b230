# The host's side: selects, builds, runs and measures guests, and fills a report.
find_package(benchmark REQUIRED)
find_package(Boost 1.78 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

block()
  set(table ${PROJECT_SOURCE_DIR}/cross/targets.json)
  file(READ ${table} targets_json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})

  cmake_path(GET CMAKE_CXX_COMPILER FILENAME compiler_command)
  string(REPLACE "GNU" "g++" compiler_family ${CMAKE_CXX_COMPILER_ID})
  string(REPLACE "Clang" "clang++" compiler_family ${compiler_family})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" compiler_flags)

  file(RELATIVE_PATH installed_guests
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/xtcbench")
  file(RELATIVE_PATH installed_sources
    "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/xtcbench/src")
  configure_file(build_facts.cpp.in build_facts.cpp @ONLY)
endblock()

add_library(xtc-host STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp
  benchmark_driver.cpp
  cache.cpp
  command_runner.cpp
  console.cpp
  debugger.cpp
  guest.cpp
  guest_build.cpp
  installation.cpp
  instructions.cpp
  interrupt.cpp
  job.cpp
  lineup.cpp
  manifest.cpp
  measured.cpp
  noise.cpp
  parallel.cpp
  plan.cpp
  process.cpp
  qemu_runner.cpp
  runner.cpp
  scratch.cpp
  spawn.cpp
  subjects.cpp
  switch_build.cpp
  targets.cpp
  timing.cpp
  tools.cpp
  transcript.cpp
  user_switch.cpp
  verifier.cpp
  wine_runner.cpp
  words.cpp)
target_link_libraries(xtc-host
  PUBLIC xtc-protocol xtc-report fmt::fmt
  PRIVATE benchmark::benchmark Boost::headers Threads::Threads)
# This code waits for other programs; optimising it further would only lengthen the first build.
target_compile_options(xtc-host PRIVATE -O1)

if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-host-test
    manifest_test.cpp plan_test.cpp process_test.cpp subjects_test.cpp timing_test.cpp
    transcript_test.cpp)
  target_link_libraries(xtc-host-test PRIVATE xtc-host GTest::gmock GTest::gtest_main)
  target_compile_options(xtc-host-test PRIVATE -O0 -Wno-missing-field-initializers)
  add_test(NAME host COMMAND xtc-host-test)
endif()
