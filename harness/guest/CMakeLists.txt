# The guests, all in <build>/guests/:
#
#   xtc-guest-<substrate>      the checks and workloads on one substrate
#   xtc-guest-peers            the same workloads on other runtimes; host only
#   link-<shape>.txt           a guest that lacks only a user's switch (target xtc-kit-<shape>).
#                              Finish it, in that folder: c++ switch.o @link-<shape>.txt -o guest

option(XTC_STATIC_GUESTS "Link the guests statically; sanitizers and Valgrind need it off" ON)
set(guest_folder ${PROJECT_BINARY_DIR}/guests)
find_package(Threads REQUIRED)

if(WIN32)
  set(system_source system/windows.cpp)
else()
  set(system_source system/posix.cpp)
endif()

# main, the registries and the protocol. It knows nothing of libxtc.
add_library(xtc-guest-frame STATIC
  by_hand.cpp check.cpp main.cpp serve.cpp session.cpp verdict.cpp workload.cpp
  ${system_source})
# Most of the time to compile these goes to the standard headers. Windows' own define many macros.
set_target_properties(xtc-guest-frame PROPERTIES UNITY_BUILD ${XTC_UNITY})
set_source_files_properties(${system_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(xtc-guest-frame PUBLIC xtc-protocol Threads::Threads)
target_link_options(xtc-guest-frame INTERFACE $<$<BOOL:${XTC_STATIC_GUESTS}>:-static>)

# Checks and workloads that use libxtc's public API: compiled once. They register themselves, so
# they are linked as objects; an archive would leave them out.
add_library(xtc-guest-common OBJECT pollers.cpp)
target_link_libraries(xtc-guest-common PRIVATE xtc-api)
add_subdirectory(checks)
add_subdirectory(workloads)

# Those that include substrates/selected.hpp: compiled again for each guest.
add_library(xtc-guest-per-substrate INTERFACE)
target_sources(xtc-guest-per-substrate INTERFACE
  identity.cpp
  workloads/switch.cpp
)

function(xtc_add_guest substrate)
  set(runtime xtc-runtime-${substrate})
  if(BUILD_SHARED_LIBS AND NOT XTC_STATIC_GUESTS AND substrate STREQUAL "asm")
    set(runtime xtc::xtc)
  elseif(BUILD_SHARED_LIBS AND NOT XTC_STATIC_GUESTS AND substrate STREQUAL "asm-lean")
    set(runtime xtc::lean)
  endif()
  add_executable(xtc-guest-${substrate} ${ARGN})
  target_link_libraries(xtc-guest-${substrate} PRIVATE
    xtc-guest-frame xtc-guest-common xtc-guest-checks xtc-guest-workloads xtc-guest-per-substrate
    xtc-substrate-${substrate} ${runtime})
  set_target_properties(xtc-guest-${substrate} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${guest_folder})
endfunction()

foreach(substrate IN LISTS XTC_SUBSTRATES)
  xtc_add_guest(${substrate})
endforeach()

foreach(shape IN LISTS XTC_FOREIGN_SHAPES)
  xtc_add_guest(foreign-${shape} EXCLUDE_FROM_ALL)
  add_custom_target(xtc-kit-${shape} DEPENDS xtc-guest-foreign-${shape})
  set_target_properties(xtc-guest-foreign-${shape} PROPERTIES
    OUTPUT_NAME link-${shape} SUFFIX .txt
    CXX_LINKER_LAUNCHER "${CMAKE_COMMAND};-P;${CMAKE_CURRENT_SOURCE_DIR}/record_link.cmake;--")
endforeach()

add_subdirectory(abi)
add_subdirectory(checks/io)

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(peers)
endif()
