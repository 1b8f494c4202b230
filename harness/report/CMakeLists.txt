# The report: its model, its file, its formats, and what is computed from it.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(pugixml REQUIRED)

file(READ formats/style.css stylesheet)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/style.css)
configure_file(formats/style.cpp.in style.cpp @ONLY)

add_library(xtc-report STATIC
  benchmark_reader.cpp
  compare/caveats.cpp
  compare/compare.cpp
  compare/comparison.cpp
  compare/gate.cpp
  compare/rank.cpp
  compare/readable.cpp
  compare/show.cpp
  files.cpp
  formats/csv.cpp
  formats/document.cpp
  formats/formats.cpp
  formats/html.cpp
  formats/html_costs.cpp
  formats/html_document.cpp
  formats/html_scaling.cpp
  formats/junit.cpp
  formats/markdown.cpp
  formats/sections.cpp
  formats/table.cpp
  formats/terminal.cpp
  json_document.cpp
  json_output.cpp
  json_value.cpp
  merge.cpp
  model.cpp
  overview.cpp
  pairing.cpp
  privacy.cpp
  report_reader.cpp
  report_writer.cpp
  statistics.cpp
  text.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/style.cpp)
target_link_libraries(xtc-report
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml)

if(XTC_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(xtc-report-test
    compare/compare_test.cpp
    compare/gate_test.cpp
    formats/formats_test.cpp
    fuzz_target.cpp
    json_input_test.cpp
    merge_test.cpp
    mutation_test.cpp
    privacy_test.cpp
    report_file_test.cpp
    schema_test.cpp
    statistics_test.cpp
    text_test.cpp)
  target_link_libraries(xtc-report-test PRIVATE GTest::gmock GTest::gtest_main pugixml::pugixml)
  add_test(NAME report COMMAND xtc-report-test)

  add_executable(xtc-validate-report validate_main.cpp)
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
  add_executable(xtc-report-fuzzer EXCLUDE_FROM_ALL fuzz_target.cpp)
  target_link_libraries(xtc-report-fuzzer PRIVATE xtc-report)
  target_link_options(xtc-report-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
