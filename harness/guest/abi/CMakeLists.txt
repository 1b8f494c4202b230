# The abi/* checks. probe.hpp explains the design.
#
#   checks/     one file per check, or per group of related ones
#   glue/       looking beneath the user's compiled code, by stepping through it
#   inlined/    callers that an inline switch is compiled into
#   objects/    what the host read in the user's objects, and the rules of control-flow protection
#   subjects/   the switch under test, for each substrate and shape
#   targets/    per target: its half of the probe, and how to single-step
#   system/     faults and stepping, per operating system
#   mutants/    switches with one fault each, which test the checks

string(REGEX REPLACE "^ppc.*" power family ${XTC_ARCH})
set(target_folder ${CMAKE_CURRENT_SOURCE_DIR}/targets/${family})
if(NOT EXISTS ${target_folder})
  return()
endif()

if(WIN32)
  set(system system/windows.cpp system/windows_stepping.cpp)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(system system/posix.cpp system/posix_stepping.cpp ${target_folder}/trap.cpp)
  if(XTC_ARCH MATCHES "^(x86_64|i686)$")
    list(APPEND system system/trap_flag.cpp)
  else()
    list(APPEND system system/breakpoints.cpp)
  endif()
else()
  return()
endif()

set(rules ${PROJECT_SOURCE_DIR}/harness/rules)
add_library(xtc-guest-abi OBJECT
  checks/caller_frame.cpp checks/entry.cpp checks/fcontext.cpp checks/fp_control.cpp
  checks/hardening.cpp checks/lazy_save.cpp checks/platform_register.cpp checks/profiler.cpp
  checks/registers.cpp checks/signal.cpp checks/teb.cpp checks/teb_extras.cpp checks/threads.cpp
  checks/ucontext.cpp checks/unwind.cpp
  glue/compiled_code.cpp glue/first_functions.cpp glue/inner_calls.cpp glue/register_map.cpp
  context.cpp convention.cpp fenced.cpp patterns.cpp rig.cpp rig_stacks.cpp
  ${rules}/convention.cpp ${rules}/defects.cpp ${rules}/symptoms.cpp ${rules}/targets/${XTC_ARCH}.cpp
  ${target_folder}/probe.S ${system})
target_compile_definitions(xtc-guest-abi PRIVATE XTC_CONVENTION=${XTC_ARCH}_convention)
# Each target's first run waits for this, and most of the time goes on the standard headers.
set_target_properties(xtc-guest-abi PROPERTIES UNITY_BUILD ${XTC_UNITY} UNITY_BUILD_BATCH_SIZE 0)

foreach(substrate IN LISTS XTC_SUBSTRATES)
  target_sources(xtc-guest-subject-${substrate} INTERFACE
    subjects/substrate.cpp $<TARGET_OBJECTS:xtc-guest-abi>)
endforeach()
foreach(shape IN LISTS XTC_FOREIGN_SHAPES)
  target_sources(xtc-guest-subject-foreign-${shape} INTERFACE
    subjects/foreign.cpp subjects/${shape}.cpp $<TARGET_OBJECTS:xtc-guest-abi>)
endforeach()

if(XTC_ARCH MATCHES "^(x86_64|i686)$")
  set(protection x86)
elseif(XTC_ARCH STREQUAL "aarch64")
  set(protection aarch64)
else()
  set(protection none)
endif()
target_sources(xtc-guest-abi PRIVATE checks/inlined.cpp checks/objects.cpp checks/shared_state.cpp
  inlined/trials.cpp objects/facts.cpp objects/protection_${protection}.cpp)

add_library(xtc-guest-no-facts STATIC objects/no_facts.cpp)
target_link_libraries(xtc-guest-frame INTERFACE xtc-guest-no-facts)

# Linking the substrate would add its assembly a second time.
foreach(substrate IN LISTS XTC_SUBSTRATES)
  if(substrate MATCHES "^asm")
    set(inlined xtc-guest-inlined-${substrate})
    add_library(${inlined} OBJECT inlined/own_switch.cpp)
    target_compile_definitions(${inlined} PRIVATE
      $<TARGET_PROPERTY:xtc-substrate-${substrate},INTERFACE_COMPILE_DEFINITIONS>)
    target_compile_options(${inlined} PRIVATE -O2 -fno-lto -fno-sanitize=all
      $<TARGET_PROPERTY:xtc-substrate-${substrate},INTERFACE_COMPILE_OPTIONS>)
    target_sources(xtc-guest-subject-${substrate} INTERFACE $<TARGET_OBJECTS:${inlined}>)
  endif()
endforeach()
