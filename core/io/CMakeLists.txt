# Descriptor waits, suspending I/O and the bare poller's API.

# As one unit, a transfer inlines all the way down to its system call; api.cpp says why.
set(transfer_path api.cpp drivers.cpp operation.cpp socket.cpp)
set(waiting bare_poller.cpp reactor.cpp)
if(WIN32)
  target_sources(xtc-core PRIVATE system/windows.cpp)
else()
  list(APPEND transfer_path system/posix.cpp)
  # Or fstat fails for a large file on a 32-bit system.
  target_compile_definitions(xtc-core PRIVATE _FILE_OFFSET_BITS=64)
endif()
target_sources(xtc-core PRIVATE ${transfer_path} ${waiting} network.cpp)
set_source_files_properties(${transfer_path} TARGET_DIRECTORY xtc-core PROPERTIES UNITY_GROUP transfer)
set_source_files_properties(${waiting} TARGET_DIRECTORY xtc-core PROPERTIES UNITY_GROUP waiting)
