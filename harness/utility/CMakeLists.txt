# Errors, files, text and JSON input, for the whole host program.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

add_library(xtc-utility STATIC files.cpp json_document.cpp json_value.cpp text.cpp)
target_link_libraries(xtc-utility PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)

if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-utility-test files_test.cpp json_input_test.cpp text_test.cpp)
  target_link_libraries(xtc-utility-test PRIVATE xtc-utility GTest::gmock GTest::gtest_main)
  target_compile_options(xtc-utility-test PRIVATE -O0)
  add_test(NAME utility COMMAND xtc-utility-test)
endif()
