# The io/* battery on the real kqueue back end, over a double of the system calls. It is a test and
# not a guest, so that no report can pass it off as FreeBSD or macOS.
add_executable(xtc-kqueue-double
  double.cpp identity.cpp ${PROJECT_SOURCE_DIR}/core/poller/kqueue.cpp
  ${PROJECT_SOURCE_DIR}/core/poller/backends.cpp $<TARGET_OBJECTS:xtc-guest-io>
  $<TARGET_OBJECTS:xtc-guest-support>)
# With a table of its own, the library's is never linked.
set(declarations "OpenPoller open_kqueue, open_poll;\n")
set(rows "{\"kqueue\", open_kqueue}, {\"poll\", open_poll}, {\"iocp\", nullptr}")
configure_file(${PROJECT_SOURCE_DIR}/core/poller/backend_table.inc.in core/poller/backend_table.inc @ONLY)
target_include_directories(xtc-kqueue-double PRIVATE include ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(xtc-kqueue-double PRIVATE xtc-guest-frame xtc-runtime-${XTC_DEFAULT_SUBSTRATE})
add_test(NAME io-battery-on-kqueue-double
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-battery $<TARGET_FILE:xtc-kqueue-double>)
