# Each peer is built in when its library is found.
add_executable(xtc-guest-peers identity.cpp)
target_link_libraries(xtc-guest-peers PRIVATE xtc-guest-frame)
target_compile_definitions(xtc-guest-peers PRIVATE NDEBUG)
set_target_properties(xtc-guest-peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${guest_folder})

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 QUIET CONFIG COMPONENTS context)
if(TARGET Boost::context)
  target_sources(xtc-guest-peers PRIVATE boost_context.cpp)
  target_link_libraries(xtc-guest-peers PRIVATE Boost::context)
endif()
