# Stands in for the linker: cmake -P record_link.cmake -- COMPILER ARGUMENTS... -o OUTPUT
#
# Writes the arguments to OUTPUT as a response file, and copies the inputs that were built here
# to a folder beside it, so that both can be moved and the link finished with a user's switch.
cmake_minimum_required(VERSION 3.25)

set(first_argument 5)
math(EXPR last_argument "${CMAKE_ARGC} - 1")
foreach(i RANGE ${first_argument} ${last_argument})
  list(APPEND arguments "${CMAKE_ARGV${i}}")
endforeach()

list(FIND arguments -o output_index)
list(REMOVE_AT arguments ${output_index})
list(GET arguments ${output_index} output)
list(REMOVE_AT arguments ${output_index})
list(FILTER arguments EXCLUDE REGEX "^-Wl,--(out-implib|dependency-file)")
list(REMOVE_ITEM arguments c++) # the second word of zig's name
cmake_path(GET output PARENT_PATH folder)
cmake_path(GET output STEM inputs)
file(REMOVE_RECURSE "${folder}/${inputs}")
file(MAKE_DIRECTORY "${folder}/${inputs}")

set(count 0)
foreach(argument IN LISTS arguments)
  if(argument MATCHES "^[^-/].*\\.(o|obj|a)$")
    math(EXPR count "${count} + 1")
    cmake_path(GET argument FILENAME name)
    file(COPY_FILE "${argument}" "${folder}/${inputs}/${count}-${name}")
    set(argument "${inputs}/${count}-${name}")
  endif()
  string(REGEX REPLACE "([\\\\\"' ])" "\\\\\\1" argument "${argument}")
  string(APPEND recipe "${argument}\n")
endforeach()
file(WRITE "${output}" "${recipe}")
