# Each peer is built in when its library is found.
add_executable(xtc-guest-peers identity.cpp thread.cpp)
target_link_libraries(xtc-guest-peers PRIVATE xtc-guest-frame)
target_compile_definitions(xtc-guest-peers PRIVATE NDEBUG)
set_target_properties(xtc-guest-peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${guest_folder})

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG QUIET OPTIONAL_COMPONENTS context fiber)
if(TARGET Boost::headers)
  target_sources(xtc-guest-peers PRIVATE boost_asio.cpp boost_asio_echo.cpp)
  target_link_libraries(xtc-guest-peers PRIVATE Boost::headers)
endif()
if(TARGET Boost::context)
  target_sources(xtc-guest-peers PRIVATE boost_context.cpp)
  target_link_libraries(xtc-guest-peers PRIVATE Boost::context)
  # xtcbench verifies this copy as it would a user's.
  add_custom_command(TARGET xtc-guest-peers POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E copy
    $<TARGET_FILE:Boost::context> ${guest_folder}/boost-context.a)
endif()
if(TARGET Boost::fiber)
  target_sources(xtc-guest-peers PRIVATE boost_fiber.cpp)
  target_link_libraries(xtc-guest-peers PRIVATE Boost::fiber)
endif()

find_library(XTC_LIBUV NAMES libuv_a.a libuv.a)
if(XTC_LIBUV)
  target_sources(xtc-guest-peers PRIVATE libuv.cpp libuv_echo.cpp)
  target_link_libraries(xtc-guest-peers PRIVATE ${XTC_LIBUV})
endif()
