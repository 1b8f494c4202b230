# ci/steps/examples drives it.
add_executable(xtc-example-kv_server kv_server.cpp)
target_link_libraries(xtc-example-kv_server PRIVATE xtc::xtc)
