# The guest, and the host program that drives it.


if(XTC_BUILD_TOOL)
  add_subdirectory(cli)
endif()
