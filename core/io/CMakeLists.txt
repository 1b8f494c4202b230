# Descriptor waits, suspending I/O and the bare poller's API.
set(io_sources api.cpp bare_poller.cpp drivers.cpp operation.cpp reactor.cpp socket.cpp)
target_sources(xtc-core PRIVATE ${io_sources} network.cpp ${CMAKE_CURRENT_SOURCE_DIR}/system/${system}.cpp)
set_source_files_properties(${io_sources} TARGET_DIRECTORY xtc-core PROPERTIES UNITY_GROUP io)
if(NOT WIN32)
  # Or fstat fails for a large file on a 32-bit system.
  set_source_files_properties(system/posix.cpp TARGET_DIRECTORY xtc-core
    PROPERTIES COMPILE_DEFINITIONS _FILE_OFFSET_BITS=64)
endif()
