# The report: its model, its file, its formats, and what is computed from it.
find_package(Boost 1.74 REQUIRED)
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
