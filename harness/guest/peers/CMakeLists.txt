# Each peer is built in when its library is found.
add_executable(xtc-guest-peers identity.cpp)
target_link_libraries(xtc-guest-peers PRIVATE xtc-guest-frame)
target_compile_definitions(xtc-guest-peers PRIVATE NDEBUG)
set_target_properties(xtc-guest-peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${guest_folder})
