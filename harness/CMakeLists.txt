# The guest, and the host program that drives it.

add_subdirectory(protocol)
add_subdirectory(guest)

if(XTC_BUILD_TOOL)
  add_subdirectory(utility)
  add_subdirectory(report)
  add_subdirectory(host)
  add_subdirectory(cli)
endif()
