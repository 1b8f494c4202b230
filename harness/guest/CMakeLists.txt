# The guests, all in <build>/guests/:
#
#   xtc-guest-<substrate>      every check and workload, on one substrate
#   xtc-guest-peers            the same workloads on other runtimes; host only
#   link-<shape>.txt           a guest that lacks only a user's switch.
#                              Finish it, in that folder: c++ switch.o @link-<shape>.txt -o guest
#   abi/                       xtc-abi-guest-<substrate> and link-<shape>.txt, with only the abi/*
#                              checks. They have no libxtc, and so take seconds to build.
#
# The targets xtc-guests and xtc-abi-guests build the two sets.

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
# The host looks up the address of a crash in the file.
target_link_options(xtc-guest-frame INTERFACE $<$<BOOL:${WIN32}>:LINKER:--disable-dynamicbase>)

# xtc-guest-subject-<kind> is what the abi/* checks need of one substrate or shape.
list(TRANSFORM XTC_FOREIGN_SHAPES PREPEND foreign- OUTPUT_VARIABLE foreign_kinds)
foreach(kind IN LISTS XTC_SUBSTRATES foreign_kinds)
  add_library(xtc-guest-subject-${kind} INTERFACE)
  target_sources(xtc-guest-subject-${kind} INTERFACE identity.cpp)
  target_link_libraries(xtc-guest-subject-${kind} INTERFACE xtc-guest-frame xtc-substrate-${kind})
endforeach()
add_subdirectory(abi)

# Adds <prefix>-<kind> for every kind, and <prefix>s for them all.
function(xtc_add_guests prefix folder)
  add_custom_target(${prefix}s)
  foreach(kind IN LISTS XTC_SUBSTRATES foreign_kinds)
    set(guest ${prefix}-${kind})
    add_executable(${guest})
    add_dependencies(${prefix}s ${guest})
    target_link_libraries(${guest} PRIVATE xtc-guest-subject-${kind})
    set_target_properties(${guest} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    if(kind MATCHES "^foreign-(.*)")
      set_target_properties(${guest} PROPERTIES
        EXCLUDE_FROM_ALL ON OUTPUT_NAME link-${CMAKE_MATCH_1} SUFFIX .txt
        CXX_LINKER_LAUNCHER "${CMAKE_COMMAND};-P;${CMAKE_CURRENT_SOURCE_DIR}/record_link.cmake;--")
    endif()
  endforeach()
endfunction()

xtc_add_guests(xtc-abi-guest ${guest_folder}/abi)
foreach(kind IN LISTS XTC_SUBSTRATES foreign_kinds)
  target_sources(xtc-abi-guest-${kind} PRIVATE no_pollers.cpp)
  set_target_properties(xtc-abi-guest-${kind} PROPERTIES UNITY_BUILD ${XTC_UNITY})
endforeach()
if(XTC_ABI_GUESTS_ONLY)
  return()
endif()

# Checks and workloads that use libxtc's public API: compiled once. They register themselves, so
# they are linked as objects; an archive would leave them out.
add_library(xtc-guest-common OBJECT pollers.cpp)
target_link_libraries(xtc-guest-common PRIVATE xtc-api)
add_subdirectory(checks)
add_subdirectory(workloads)

# Those that include substrates/selected.hpp: compiled again for each guest.
add_library(xtc-guest-per-substrate INTERFACE)
target_sources(xtc-guest-per-substrate INTERFACE workloads/switch.cpp)

xtc_add_guests(xtc-guest ${guest_folder})
foreach(kind IN LISTS XTC_SUBSTRATES foreign_kinds)
  set(runtime xtc-runtime-${kind})
  if(BUILD_SHARED_LIBS AND NOT XTC_STATIC_GUESTS AND kind STREQUAL "asm")
    set(runtime xtc::xtc)
  elseif(BUILD_SHARED_LIBS AND NOT XTC_STATIC_GUESTS AND kind STREQUAL "asm-lean")
    set(runtime xtc::lean)
  endif()
  target_link_libraries(xtc-guest-${kind} PRIVATE
    xtc-guest-common xtc-guest-checks xtc-guest-workloads xtc-guest-per-substrate ${runtime})
endforeach()

add_subdirectory(checks/io)

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(peers)
endif()
