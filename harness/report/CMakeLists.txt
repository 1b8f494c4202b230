# Each folder depends only on those above it:
#
#   model/    what a run found, and what is computed from it
#   storage/  the JSON file
#   formats/  what people and other tools read
#   compare/  two reports, or one report's substrates, side by side
#   testing/  what the tests share, the fuzzer and the schema validator
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)

file(READ formats/html/style.css stylesheet)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/html/style.css)
configure_file(formats/html/style.cpp.in style.cpp @ONLY)

add_library(xtc-report STATIC
  compare/caveats.cpp
  compare/compare.cpp
  compare/comparison.cpp
  compare/gate.cpp
  compare/rank.cpp
  compare/readable.cpp
  compare/show.cpp
  formats/csv.cpp
  formats/document.cpp
  formats/formats.cpp
  formats/html/costs.cpp
  formats/html/document.cpp
  formats/html/page.cpp
  formats/html/scaling.cpp
  formats/junit.cpp
  formats/markdown.cpp
  formats/medians.cpp
  formats/overview.cpp
  formats/sections.cpp
  formats/summary.cpp
  formats/table.cpp
  formats/terminal.cpp
  model/merge.cpp
  model/pairing.cpp
  model/privacy.cpp
  model/report.cpp
  model/statistics.cpp
  storage/benchmark_reader.cpp
  storage/benchmark_writer.cpp
  storage/json_output.cpp
  storage/report_reader.cpp
  storage/report_writer.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/style.cpp)
target_link_libraries(xtc-report
  PUBLIC xtc-utility
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml)
# Clang 19 finds a deprecated call inside the std::stable_sort of libstdc++ 12.
target_compile_options(xtc-report PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-report-test
    compare/caveats_test.cpp
    compare/compare_test.cpp
    compare/gate_test.cpp
    compare/show_test.cpp
    formats/formats_test.cpp
    formats/html/html_test.cpp
    formats/sections_test.cpp
    formats/summary_test.cpp
    model/merge_test.cpp
    model/pairing_test.cpp
    model/privacy_test.cpp
    model/report_test.cpp
    model/statistics_test.cpp
    storage/benchmark_reader_test.cpp
    storage/report_file_test.cpp
    storage/schema_test.cpp
    testing/damage_test.cpp
    testing/fuzz_target.cpp)
  target_link_libraries(xtc-report-test PRIVATE GTest::gmock GTest::gtest_main pugixml::pugixml)
  add_test(NAME report COMMAND xtc-report-test)

  add_executable(xtc-validate-report testing/validate_main.cpp)
  set_target_properties(xtc-validate-report PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  file(GLOB kept_reports testdata/schema-*.json ${PROJECT_SOURCE_DIR}/results/*.json)
  list(FILTER kept_reports EXCLUDE REGEX "/(goals|report.schema).json$")
  add_test(NAME report/schema COMMAND xtc-validate-report ${kept_reports})

  foreach(program xtc-report-test xtc-validate-report)
    target_link_libraries(${program} PRIVATE xtc-report nlohmann_json::nlohmann_json)
    target_compile_definitions(${program} PRIVATE XTC_SOURCES="${PROJECT_SOURCE_DIR}")
    target_compile_options(${program} PRIVATE -O0)
  endforeach()

  # For ci/fuzz-report.
  add_executable(xtc-report-fuzzer EXCLUDE_FROM_ALL testing/fuzz_target.cpp)
  target_link_libraries(xtc-report-fuzzer PRIVATE xtc-report)
  target_link_options(xtc-report-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
