# `cpack` in the build folder makes a .deb and a tarball.

# Sets `result` to the packages that ci/packages lists for a use.
function(xtc_packages_for use result)
  file(STRINGS ${PROJECT_SOURCE_DIR}/ci/packages lines REGEX "^${use} ")
  list(TRANSFORM lines REPLACE "^${use} +" "")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

xtc_packages_for(run depends)
xtc_packages_for(targets recommends)
file(READ ${PROJECT_SOURCE_DIR}/cross/targets.json targets)
string(JSON count LENGTH "${targets}")
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON compiler GET "${targets}" ${index} compiler_package)
  string(JSON group GET "${targets}" ${index} group)
  separate_arguments(compiler)
  if(group STREQUAL "all")
    list(APPEND recommends ${compiler})
  else()
    list(APPEND suggests ${compiler})
  endif()
endforeach()
list(JOIN suggests ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "verify and time context switches on thirteen targets")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"xtcbench tells whether a context switch keeps what its ABI demands, and what
it costs, natively and under QEMU and Wine. The package also holds libxtc, the
fiber runtime that it wraps, with its headers.")
set(CPACK_PACKAGE_CONTACT "The xtcbench project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_FILE_NAME xtcbench-${PROJECT_VERSION}-${XTC_ARCH})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
