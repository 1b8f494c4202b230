add_executable(xtc-example-supervisor supervisor.c)
target_link_libraries(xtc-example-supervisor PRIVATE xtc::xtc)
add_test(NAME example-supervisor COMMAND xtc-example-supervisor)
set_tests_properties(example-supervisor PROPERTIES PASS_REGULAR_EXPRESSION
  "^worker failed with reason 2\n12 / 1 = 12\n12 / 2 = 6\n$")
