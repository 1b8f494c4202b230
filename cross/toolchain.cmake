# Turns one row of targets.json into a CMake toolchain. <target>.cmake names the row:
#
#     cmake -B build-aarch64 --toolchain cross/aarch64.cmake

function(xtc_use_toolchain name)
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/targets.json" table)
  string(JSON rows LENGTH "${table}")
  math(EXPR last "${rows} - 1")
  foreach(index RANGE ${last})
    string(JSON candidate GET "${table}" ${index} name)
    if(candidate STREQUAL name)
      string(JSON row GET "${table}" ${index})
    endif()
  endforeach()
  foreach(key system triple compiler_suffix emulator)
    string(JSON ${key} GET "${row}" ${key})
  endforeach()

  string(JSON flags ERROR_VARIABLE absent GET "${row}" emulator_flags)
  if(NOT absent)
    string(JSON count LENGTH "${flags}")
    math(EXPR last "${count} - 1")
    foreach(index RANGE ${last})
      string(JSON flag GET "${flags}" ${index})
      list(APPEND emulator ${flag})
    endforeach()
  endif()

  set(CMAKE_SYSTEM_PROCESSOR ${name} PARENT_SCOPE)
  if(system STREQUAL "Windows")
    set(CMAKE_SYSTEM_PROCESSOR AMD64 PARENT_SCOPE)
    list(PREPEND emulator env "WINEPREFIX=${CMAKE_BINARY_DIR}/wine" WINEDEBUG=-all
      "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=")
  endif()

  set(CMAKE_SYSTEM_NAME ${system} PARENT_SCOPE)
  string(JSON zig_cpu ERROR_VARIABLE uses_gcc GET "${row}" zig cpu)
  if(uses_gcc)
    set(CMAKE_C_COMPILER ${triple}-gcc${compiler_suffix} PARENT_SCOPE)
    set(CMAKE_CXX_COMPILER ${triple}-g++${compiler_suffix} PARENT_SCOPE)
  else()
    set(machine -target ${triple} -mcpu=${zig_cpu})
    set(CMAKE_C_COMPILER zig cc ${machine} PARENT_SCOPE)
    set(CMAKE_ASM_COMPILER zig cc ${machine} PARENT_SCOPE)
    set(CMAKE_CXX_COMPILER zig c++ ${machine} PARENT_SCOPE)
    set(CMAKE_CXX_FLAGS_INIT -g0 PARENT_SCOPE) # as other compilers have it
    set(CMAKE_AR llvm-ar-19 CACHE STRING "")
    set(CMAKE_RANLIB llvm-ranlib-19 CACHE STRING "")
    # zig has a cache of its own.
    set(CMAKE_C_COMPILER_LAUNCHER "" CACHE STRING "")
    set(CMAKE_CXX_COMPILER_LAUNCHER "" CACHE STRING "")
  endif()
  set(CMAKE_CROSSCOMPILING_EMULATOR "${emulator}" PARENT_SCOPE)
  # A static program needs no loader or libraries beside it, under an emulator or on a board.
  set(CMAKE_EXE_LINKER_FLAGS_INIT -static PARENT_SCOPE)

  # The host's libraries and headers must not be found.
  set(CMAKE_FIND_ROOT_PATH /usr/${triple} PARENT_SCOPE)
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER PARENT_SCOPE)
  foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY PARENT_SCOPE)
  endforeach()
  set(ENV{PKG_CONFIG_LIBDIR} /usr/${triple}/lib/pkgconfig)
endfunction()
