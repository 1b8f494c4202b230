# The report: its model, its file, its formats, and what is computed from it.
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

add_library(xtc-report STATIC
  files.cpp
  formats/document.cpp
  formats/sections.cpp
  formats/table.cpp
  formats/terminal.cpp
  json_document.cpp
  json_output.cpp
  json_value.cpp
  model.cpp
  overview.cpp
  pairing.cpp
  privacy.cpp
  report_writer.cpp
  statistics.cpp
  text.cpp)
target_link_libraries(xtc-report PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
