# Installs xtcbench with what it finds relative to itself: the native guests, and the sources from
# which it builds the other targets' guests.

install(TARGETS xtcbench)
install(DIRECTORY ${PROJECT_BINARY_DIR}/guests/ DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/xtcbench
  USE_SOURCE_PERMISSIONS)

set(sources ${CMAKE_INSTALL_DATADIR}/xtcbench/src)
install(FILES CMakeLists.txt DESTINATION ${sources})
install(FILES harness/CMakeLists.txt DESTINATION ${sources}/harness)
install(DIRECTORY cmake core cross substrates DESTINATION ${sources} PATTERN "*_test.*" EXCLUDE)
install(DIRECTORY harness/guest harness/protocol harness/rules DESTINATION ${sources}/harness
  PATTERN "*_test.*" EXCLUDE)

set(manual ${PROJECT_BINARY_DIR}/xtcbench.1)
set(completion ${PROJECT_BINARY_DIR}/xtcbench.bash)
add_custom_command(OUTPUT ${manual} ${completion} DEPENDS xtcbench VERBATIM
  COMMAND xtcbench generate man -o ${manual}
  COMMAND xtcbench generate bash -o ${completion})
add_custom_target(xtcbench-manual ALL DEPENDS ${manual} ${completion})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME xtcbench)

install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES results/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/xtcbench)
