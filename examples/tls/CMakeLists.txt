# ci/steps/examples drives it.
find_package(OpenSSL 3 REQUIRED)
add_executable(xtc-example-https_get https_get.cpp)
target_link_libraries(xtc-example-https_get PRIVATE xtc::xtc OpenSSL::SSL)
