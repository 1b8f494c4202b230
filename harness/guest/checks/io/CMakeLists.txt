# The io/* battery.
set(io_checks
  bare_poller.cpp connections.cpp endings.cpp fixture.cpp load.cpp races.cpp
  stackless.cpp threads.cpp transfers.cpp system/sockets.cpp)
if(WIN32)
  list(APPEND io_checks system/windows.cpp without_posix.cpp)
else()
  list(APPEND io_checks system/posix.cpp posix.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND io_checks linux.cpp)
else()
  list(APPEND io_checks without_linux.cpp)
endif()

set(service_checks files.cpp host_names.cpp servers.cpp signal_waits.cpp surroundings.cpp udp.cpp)
if(NOT WIN32)
  list(APPEND service_checks resolver_double.cpp)
endif()

add_library(xtc-guest-io OBJECT ${io_checks} ${service_checks})
target_link_libraries(xtc-guest-io PRIVATE xtc-api)
set_target_properties(xtc-guest-io PROPERTIES UNITY_BUILD ${XTC_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${io_checks} PROPERTIES UNITY_GROUP transfers)
set_source_files_properties(${service_checks} PROPERTIES UNITY_GROUP services)
target_sources(xtc-guest-per-substrate INTERFACE $<TARGET_OBJECTS:xtc-guest-io>)

# The checks' speed does not matter, and they are compiled for every target.
target_compile_options(xtc-guest-io PRIVATE $<$<CONFIG:Release>:-O1>)

if(XTC_BUILD_TESTS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(kqueue_double)
endif()
