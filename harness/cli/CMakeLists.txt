find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(xtcbench
  bench.cpp
  compare.cpp
  completion.cpp
  doctor.cpp
  generate.cpp
  job_command.cpp
  list.cpp
  main.cpp
  man_page.cpp
  merge.cpp
  output.cpp
  parser.cpp
  report.cpp
  run.cpp
  verify.cpp
  watch.cpp
)
target_link_libraries(xtcbench PRIVATE xtc-host xtc-watch CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing here takes time to run. At -O0, though, the linker would keep these files' slow copies of
# inline library functions for the whole program.
target_compile_options(xtcbench PRIVATE -O1)
set_target_properties(xtcbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The host's guests come with the program, so that a run on the host starts at once.
add_dependencies(xtcbench xtc-guests xtc-abi-guests xtc-guest-peers)

if(XTC_BUILD_TESTS)
  add_subdirectory(tests)
endif()
