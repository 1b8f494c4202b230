# Installs libxtc with its headers, a CMake package and pkg-config files. All of them keep working
# when the prefix is moved.
include(CMakePackageConfigHelpers)

install(TARGETS xtc xtc-lean EXPORT xtc-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/include/ TYPE INCLUDE)
install(FILES core/inspect/xtc_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/xtc)

# A C program is linked by the C compiler, which leaves the C++ runtime out.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES} "")
list(REMOVE_DUPLICATES cxx_runtime)

foreach(library xtc xtc-lean)
  if(NOT BUILD_SHARED_LIBS)
    list(TRANSFORM cxx_runtime REPLACE ".+" "$<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:\\0>>"
      OUTPUT_VARIABLE for_c_programs)
    target_link_libraries(${library} INTERFACE ${for_c_programs})
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Hidden visibility does not reach the standard library's templates.
    target_link_options(${library} PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
  endif()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/xtc)
install(EXPORT xtc-targets NAMESPACE xtc:: DESTINATION ${package_folder})
write_basic_package_version_file(xtc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/xtc-config.cmake ${PROJECT_BINARY_DIR}/xtc-config-version.cmake
  DESTINATION ${package_folder})

function(xtc_install_pkg_config library description)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_prefix "${folder}" "${CMAKE_INSTALL_PREFIX}")
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  file(RELATIVE_PATH libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(RELATIVE_PATH includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  file(RELATIVE_PATH datadir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_DATADIR}")

  get_target_property(flags xtc-api INTERFACE_COMPILE_OPTIONS)
  list(TRANSFORM flags REPLACE "^.*>:(.*)>$" "\\1")
  list(JOIN flags " " flags)

  get_target_property(needed xtc-core INTERFACE_LINK_LIBRARIES)
  list(FILTER needed EXCLUDE REGEX "xtc-|^::@")
  list(APPEND needed ${cxx_runtime})
  list(TRANSFORM needed REPLACE "^Threads::Threads$" "-pthread")
  list(TRANSFORM needed REPLACE "^.*/lib([^/.]+)\\.[^/]*$" "\\1")
  list(TRANSFORM needed PREPEND -l REGEX "^[^-]")
  list(JOIN needed " " needed)
  # Few people pass --static, so what the static library needs cannot be private.
  if(BUILD_SHARED_LIBS)
    set(needed "\nLibs.private: ${needed}")
  endif()

  configure_file(cmake/xtc.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

xtc_install_pkg_config(xtc "Fibers, timers, messages and suspending I/O")
xtc_install_pkg_config(xtc-lean "libxtc, faster, with one floating-point mode for all fibers")
