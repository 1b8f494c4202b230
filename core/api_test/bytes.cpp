// Writes GIVEN to a socket. The tests compile it with what Bytes takes, and with what it must not.
#include <xtc/xtc.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

#ifndef GIVEN
#define GIVEN "literal"
#endif

static_assert(xtc::Bytes("a\0b").size == 3);
static_assert(std::is_convertible_v<std::vector<int>&, xtc::Bytes>);
static_assert(std::is_convertible_v<std::span<const char, 4>, xtc::Bytes>);
static_assert(std::is_convertible_v<unsigned char (&)[4], xtc::Bytes>);
static_assert(!std::is_convertible_v<std::vector<std::string>&, xtc::Bytes>);
static_assert(!std::is_convertible_v<std::vector<std::string_view>&, xtc::Bytes>);
static_assert(!std::is_convertible_v<std::array<const char*, 2>&, xtc::Bytes>);
static_assert(!std::is_convertible_v<std::vector<int>&, xtc::Buffer>);

struct Header {
  char length[4];
};
constexpr char named_constant[4] = {1, 0, 0, 0};

void write_it(const xtc::Socket& socket, [[maybe_unused]] Header& header,
              [[maybe_unused]] const Header& const_header) {
  socket.write(GIVEN);
}
