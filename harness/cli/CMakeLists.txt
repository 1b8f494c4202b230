find_package(CLI11 REQUIRED)

add_executable(xtcbench
  main.cpp
  parser.cpp
)
target_link_libraries(xtcbench PRIVATE CLI11::CLI11)
set_source_files_properties(parser.cpp PROPERTIES
  COMPILE_DEFINITIONS XTC_VERSION="${PROJECT_VERSION}"
  # Parsing takes no time to run, and optimising it doubles the time to compile.
  COMPILE_OPTIONS -O0)
set_target_properties(xtcbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
