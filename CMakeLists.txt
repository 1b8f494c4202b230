cmake_minimum_required(VERSION 3.25)
# CMake cannot link C++ from a directory that has not enabled it, and does not say so plainly.
if(PROJECT_NAME AND NOT CMAKE_CXX_COMPILER_LOADED)
  message(FATAL_ERROR "libxtc is written in C++, so a project that builds it must enable that "
    "language, even for a C program: project(${PROJECT_NAME} LANGUAGES C CXX)")
endif()
project(xtcbench VERSION 0.1.0 LANGUAGES C CXX ASM)

if(MSVC)
  message(FATAL_ERROR "libxtc cannot be built with MSVC or clang-cl: its switches are in GNU "
    "assembly, and a cancel needs the Itanium unwinder. On Windows, use MinGW-w64.")
endif()
if("${CMAKE_OSX_ARCHITECTURES} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_COMPILER_TARGET}" MATCHES "arm64e")
  message(FATAL_ERROR "libxtc cannot be built for arm64e: its switches do not sign and "
    "authenticate code pointers as that ABI requires. Build for arm64.")
endif()

# Another project that adds this one gets the library alone, and needs none of the harness's
# dependencies. A cross build gets the guests but not the host program.
option(XTC_BUILD_GUESTS "Build the programs that run checks and workloads" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(XTC_BUILD_TOOL "Build xtcbench" ON
  "XTC_BUILD_GUESTS;NOT CMAKE_CROSSCOMPILING" OFF)
option(XTC_ABI_GUESTS_ONLY "Build only the guests of the abi/* checks, which need no libxtc" OFF)
option(XTC_UNITY "Compile groups of sources as one unit; linters need it off" ON)
option(XTC_BUILD_TESTS "Build the unit tests and the examples" OFF)
option(XTC_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(PROJECT_IS_TOP_LEVEL)
  # Figures are quoted at -O2, as distributions and most users build.
  string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>" $<$<BOOL:${XTC_WERROR}>:-Werror>)
# Internal headers are included by their path from the top: "core/scheduler/tasks/task.hpp".
include_directories(${PROJECT_SOURCE_DIR})
include(GNUInstallDirs)

if(XTC_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(substrates)
if(XTC_NEEDS_LIBATOMIC)
  link_libraries(atomic)
endif()
if(NOT XTC_ABI_GUESTS_ONLY)
  add_subdirectory(core)
endif()
if(XTC_BUILD_GUESTS)
  add_subdirectory(harness)
endif()

option(XTC_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
if(XTC_INSTALL)
  include(cmake/install_library.cmake)
  if(XTC_BUILD_TOOL)
    include(cmake/install_tool.cmake)
    include(cmake/package.cmake)
  endif()
endif()
if(XTC_BUILD_TESTS)
  add_subdirectory(examples/library)
  add_subdirectory(examples/server)
  if(UNIX AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(examples/kv)
    add_subdirectory(examples/tls)
  endif()
endif()
