add_executable(xtc-example-echo_server echo_server.cpp)
target_link_libraries(xtc-example-echo_server PRIVATE xtc::xtc)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  find_package(GTest REQUIRED)
  add_executable(xtc-echo-server-test echo_server_test.cpp)
  target_link_libraries(xtc-echo-server-test PRIVATE xtc::xtc GTest::gtest_main)
  target_compile_definitions(xtc-echo-server-test PRIVATE
    XTC_ECHO_SERVER="$<TARGET_FILE:xtc-example-echo_server>")
  add_dependencies(xtc-echo-server-test xtc-example-echo_server)
  add_test(NAME example-echo-server COMMAND xtc-echo-server-test)
  set_tests_properties(example-echo-server PROPERTIES LABELS slow TIMEOUT 600)
endif()
