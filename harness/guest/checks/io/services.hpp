// What the checks of names, servers, datagrams, files and signals share.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include <xtc/xtc.hpp>

#include "harness/guest/checks/io/fixture.hpp"
#include "harness/guest/checks/support/threads.hpp"
#include "harness/guest/checks/support/thrown.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace xtc::guest::io {

using namespace std::chrono_literals;

struct Failure {
  int code = XTC_OK;
  int os_error = 0;
  std::string text;
};

inline Failure failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return {error.code(), error.os_error(), error.what()};
  }
  return {};
}

inline std::string read_to_end(const Socket& socket) {
  std::string all;
  char buffer[16384];
  while (const size_t size = socket.read(buffer)) all.append(buffer, size);
  return all;
}

// A path where nothing is, before and afterwards.
class FreePath {
 public:
  FreePath() {
#ifdef _WIN32
    char folder[MAX_PATH + 1];
    char name[MAX_PATH + 1];
    REQUIRE(GetTempPathA(sizeof folder, folder) != 0);
    REQUIRE(GetTempFileNameA(folder, "xtc", 0, name) != 0);
#else
    char name[] = "/tmp/xtc check XXXXXX";
    REQUIRE_EQ(close(mkstemp(name)), 0);
#endif
    own_ = name;
    text = own_ + ".x";
  }
  FreePath(const FreePath&) = delete;
  FreePath& operator=(const FreePath&) = delete;
  ~FreePath() {
    std::remove(text.c_str());
    std::remove(own_.c_str());
  }

  std::string text;

 private:
  std::string own_;  // keeps other processes from choosing the same
};

}  // namespace xtc::guest::io
