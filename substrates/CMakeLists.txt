# How to switch stacks. For the other directories this defines
#
#   XTC_ARCH               the target's name, or `other`
#   XTC_SUBSTRATES         the substrates that work there, best first
#   XTC_DEFAULT_SUBSTRATE  the first of them
#   XTC_FOREIGN_SHAPES     the shapes that a user's switch may have there
#   XTC_NEEDS_LIBATOMIC    true if the processor has no 64-bit atomics
#   xtc-substrate-<name>, xtc-substrate-foreign-<shape>
#
# Linking one of those targets selects it in substrates/selected.hpp, and compiles its sources into
# whatever links it.

set(table_file ${PROJECT_SOURCE_DIR}/cross/targets.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_file})
file(READ ${table_file} table)
string(JSON rows LENGTH "${table}")
math(EXPR last "${rows} - 1")
foreach(index RANGE ${last})
  foreach(key name system condition)
    string(JSON ${key} GET "${table}" ${index} ${key})
  endforeach()
  string(APPEND conditions_${system} "#elif ${condition}\n#error xtc_target=${name}\n")
endforeach()
configure_file(detect_target.in detect_target.cpp @ONLY)

try_compile(never_compiles SOURCES ${CMAKE_CURRENT_BINARY_DIR}/detect_target.cpp
  NO_CACHE OUTPUT_VARIABLE diagnostics)
if(NOT diagnostics MATCHES "xtc_target=([a-z0-9_]+)")
  message(FATAL_ERROR "Cannot tell what the compiler builds for:\n${diagnostics}")
endif()
set(arch ${CMAKE_MATCH_1})

function(xtc_add_substrate name header type)
  set(target xtc-substrate-${name})
  add_library(${target} INTERFACE)
  target_sources(${target} INTERFACE ${ARGN})
  target_compile_definitions(${target} INTERFACE
    XTC_SUBSTRATE_HEADER="substrates/${header}" XTC_SUBSTRATE_TYPE=${type})
endfunction()

set(substrates "")
set(shapes xtc fcontext)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/asm/${arch})
  list(APPEND substrates asm asm-lean)
  xtc_add_substrate(asm asm/asm.hpp Asm asm/${arch}/port.S)
  xtc_add_substrate(asm-lean asm/asm.hpp AsmLean asm/${arch}/port.S)
  foreach(name asm asm-lean)
    target_compile_definitions(xtc-substrate-${name} INTERFACE
      XTC_ASM_PORT_HEADER="substrates/asm/${arch}/port.hpp")
    # Some distributions' compilers mark every object as fit for a shadow stack.
    if(diagnostics MATCHES "xtc_claims_shadow_stack")
      target_compile_options(xtc-substrate-${name} INTERFACE -fcf-protection=branch)
    endif()
  endforeach()
endif()

if(WIN32)
  list(APPEND substrates win32)
  xtc_add_substrate(win32 win32/win32.hpp Win32 win32/win32.cpp)
elseif(NOT substrates OR NOT diagnostics MATCHES "xtc_lacks_ucontext")
  list(APPEND substrates ucontext)
  xtc_add_substrate(ucontext ucontext/ucontext.hpp Ucontext ucontext/ucontext.cpp)
endif()

# musl has the type all the same, for libucontext and its like.
if(NOT WIN32 AND NOT APPLE)
  list(APPEND shapes ucontext)
  xtc_add_substrate(foreign-ucontext foreign/ucontext.hpp ForeignUcontext)
endif()

xtc_add_substrate(foreign-xtc foreign/xtc.hpp ForeignXtc)
xtc_add_substrate(foreign-fcontext foreign/fcontext.hpp ForeignFcontext)

list(GET substrates 0 default_substrate)
set(XTC_ARCH ${arch} PARENT_SCOPE)
string(REGEX MATCH "xtc_needs_libatomic" needs_libatomic "${diagnostics}")
set(XTC_NEEDS_LIBATOMIC ${needs_libatomic} PARENT_SCOPE)
set(XTC_SUBSTRATES ${substrates} PARENT_SCOPE)
set(XTC_DEFAULT_SUBSTRATE ${default_substrate} PARENT_SCOPE)
set(XTC_FOREIGN_SHAPES ${shapes} PARENT_SCOPE)

if(XTC_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(GTest REQUIRED)
  foreach(name IN LISTS substrates)
    add_executable(xtc-substrate-${name}-test substrate_test.cpp)
    target_link_libraries(xtc-substrate-${name}-test PRIVATE xtc-substrate-${name} GTest::gtest_main)
    add_test(NAME substrate-${name} COMMAND xtc-substrate-${name}-test)
  endforeach()
endif()
