cmake_minimum_required(VERSION 3.25)
project(ring C ASM)

add_executable(ring ring.c ../switch/${CMAKE_SYSTEM_PROCESSOR}.S ../switch/size.c)

enable_testing()
find_program(XTCBENCH xtcbench REQUIRED)
add_test(NAME switch COMMAND ${XTCBENCH} watch -- $<TARGET_FILE:ring>)
