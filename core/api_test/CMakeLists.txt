# What the public headers promise at compile time.
set(headers_folder ${PROJECT_SOURCE_DIR}/core/include)
set(strict -fsyntax-only -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -I ${headers_folder})

# The compiler takes each file as a unit of its own.
file(GLOB c_headers CONFIGURE_DEPENDS ${headers_folder}/*.h)
add_test(NAME headers-alone-c11 COMMAND ${CMAKE_C_COMPILER} -std=c11 ${strict} -x c ${c_headers})
add_test(NAME headers-alone-c++11
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++11 ${strict} -x c++ ${c_headers})

file(GLOB cxx_headers CONFIGURE_DEPENDS ${headers_folder}/xtc/*.hpp)
foreach(header IN LISTS cxx_headers)
  cmake_path(GET header FILENAME name)
  add_test(NAME header-alone-${name}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${strict} -include ${header} -x c++ /dev/null)
endforeach()

function(xtc_await_test name awaited)
  add_test(NAME closed-list-${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${strict}
    "-DAWAITED=${awaited}" ${CMAKE_CURRENT_SOURCE_DIR}/closed_list.cpp)
endfunction()

xtc_await_test(takes-a-task "xtc::spawn(other())")
xtc_await_test(takes-a-call "other()")
xtc_await_test(refuses-a-foreign-awaitable "std::suspend_always{}")
set_tests_properties(closed-list-refuses-a-foreign-awaitable PROPERTIES PASS_REGULAR_EXPRESSION
  "error: static assertion failed[^\n]*yield[^\n]*sleep_for[^\n]*after[^\n]*read[^\n]*writable[^\n]*Task")

# With a third argument it must not compile, and the message must match that.
function(xtc_bytes_test name given)
  add_test(NAME bytes-${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 ${strict}
    "-DGIVEN=${given}" ${CMAKE_CURRENT_SOURCE_DIR}/bytes.cpp)
  if(ARGN)
    set_tests_properties(bytes-${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: .*${ARGN}")
  endif()
endfunction()

set(both_spellings "std(::|_)string_view[^\n]*text[^\n]*std(::|_)span[^\n]*bytes")
xtc_bytes_test(takes-a-span "std::span(const_header.length)")
xtc_bytes_test(refuses-an-array header.length ${both_spellings})
xtc_bytes_test(refuses-a-constant-array named_constant ${both_spellings})
# g++ gives up on the argument before it reaches anything that could explain.
xtc_bytes_test(refuses-a-const-array const_header.length "is not a constant expression")

# The wrapped names are those of a 64-bit system.
if(TARGET xtc-runtime-asm AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_executable(xtc-short-of-memory short_of_memory.cpp)
  target_link_libraries(xtc-short-of-memory PRIVATE xtc-api xtc-runtime-asm)
  foreach(name malloc calloc mmap mprotect _Znwm _ZnwmSt11align_val_t _ZnwmRKSt9nothrow_t
      _ZnamRKSt9nothrow_t _ZnwmSt11align_val_tRKSt9nothrow_t)
    target_link_options(xtc-short-of-memory PRIVATE LINKER:--wrap=${name})
  endforeach()
  add_test(NAME short-of-memory COMMAND xtc-short-of-memory)
endif()
