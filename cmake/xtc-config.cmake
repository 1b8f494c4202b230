# find_package(xtc) gives the targets xtc::xtc and xtc::lean.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/xtc-targets.cmake")
