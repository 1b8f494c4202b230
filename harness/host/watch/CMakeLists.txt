# `xtcbench watch`. watch.cpp is the way in. Each file uses only those above it:
#
#   machines            one row for each target
#   remote, cpu         gdb's remote protocol; registers and memory through it
#   module, image       the symbols of a file; the files that a process has loaded
#   thread_serialiser   letting one of QEMU's threads run at a time
#   launch              starting the program under gdbserver or QEMU
#   routines            which functions are the switch
#   calls, trace        planting and judging; stepping through a switch
#   session             answering the program's stops
#   verdicts            the report's rows
find_package(pugixml REQUIRED)

add_library(xtc-watch STATIC
  calls.cpp cpu.cpp image.cpp launch.cpp machines.cpp module.cpp remote.cpp routines.cpp
  session.cpp thread_serialiser.cpp trace.cpp verdicts.cpp watch.cpp)
target_link_libraries(xtc-watch PUBLIC xtc-host PRIVATE Boost::headers pugixml::pugixml)
target_compile_options(xtc-watch PRIVATE -O1)
