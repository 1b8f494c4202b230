include("${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake")
xtc_use_toolchain(ppc)
