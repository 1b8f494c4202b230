add_library(xtc-protocol STATIC protocol.cpp)

if(XTC_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  find_package(GTest REQUIRED)
  add_executable(xtc-protocol-test protocol_test.cpp)
  target_link_libraries(xtc-protocol-test PRIVATE xtc-protocol GTest::gtest_main)
  add_test(NAME protocol COMMAND xtc-protocol-test)
endif()
