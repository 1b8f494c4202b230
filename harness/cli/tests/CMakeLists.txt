# The commands that run guests, tested from outside.
find_package(GTest REQUIRED)
add_executable(xtc-cli-test
  cache_test.cpp cross_test.cpp own_switch_test.cpp reports_test.cpp runner_test.cpp fixture.cpp
  usage_test.cpp watch_test.cpp)
target_link_libraries(xtc-cli-test PRIVATE xtc-host GTest::gmock GTest::gtest_main)
target_compile_options(xtc-cli-test PRIVATE -O0)
target_compile_definitions(xtc-cli-test PRIVATE
  XTC_PROGRAM="$<TARGET_FILE:xtcbench>" XTC_SOURCES="${PROJECT_SOURCE_DIR}"
  XTC_VALIDATOR="$<TARGET_FILE:xtc-validate-report>")
# Beside xtcbench, where the host's code finds the sources.
set_target_properties(xtc-cli-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(xtc-cli-test xtcbench xtc-validate-report)

set(quick_suites Usage OwnSwitch Reports Ssh Watch)
set(cross_suites Cross Cache Runner)
foreach(suite IN LISTS quick_suites cross_suites)
  add_test(NAME cli/${suite} COMMAND xtc-cli-test --gtest_filter=${suite}.*)
  set_tests_properties(cli/${suite} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  if(suite IN_LIST cross_suites)
    set_tests_properties(cli/${suite} PROPERTIES LABELS slow)
  endif()
endforeach()
# It expects Wine's server to stop, which another run would keep up.
set_tests_properties(cli/Cross PROPERTIES RUN_SERIAL ON)
