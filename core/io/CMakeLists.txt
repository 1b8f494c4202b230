# Descriptor waits, suspending I/O and the bare poller's API.
target_sources(xtc-core PRIVATE reactor.cpp)
