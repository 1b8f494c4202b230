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
