add_library(xtc-protocol STATIC protocol.cpp)
# Nothing here is timed, and a target's first verdict waits for it to compile.
target_compile_options(xtc-protocol PRIVATE $<$<CONFIG:Release>:-O1>)

if(XTC_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  find_package(GTest REQUIRED)
  add_executable(xtc-protocol-test protocol_test.cpp)
  target_link_libraries(xtc-protocol-test PRIVATE xtc-protocol GTest::gtest_main)
  add_test(NAME protocol COMMAND xtc-protocol-test)
endif()
