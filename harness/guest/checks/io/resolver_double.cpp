#include "harness/guest/checks/io/resolver_double.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <string_view>

#include "harness/guest/checks/support/threads.hpp"

namespace xtc::guest::io::resolver {
namespace {

struct Answer {
  addrinfo info;
  sockaddr_in address;
};

}  // namespace
}  // namespace xtc::guest::io::resolver

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each C library has its own
extern "C" int getaddrinfo(const char* host, const char* /*service*/, const addrinfo* /*wanted*/,
                           addrinfo** out) {
  using namespace xtc::guest::io::resolver;
  ++lookups_begun;
  const std::string_view name(host);
  if (name == unanswered) return EAI_AGAIN;
  if (name == held) xtc::guest::wait_for(is_released);
  if (name != held && name != second_answers && name != "localhost") return EAI_NONAME;

  const int count = name == second_answers ? 2 : 1;
  auto* answers = new Answer[count]{};
  for (int index = 0; index < count; ++index) {
    auto& [info, address] = answers[index];
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + (count > 1 && index == 0 ? 1 : 0));
    info.ai_family = AF_INET;
    info.ai_addr = reinterpret_cast<sockaddr*>(&address);
    info.ai_addrlen = sizeof address;
    info.ai_next = index + 1 < count ? &answers[index + 1].info : nullptr;
  }
  *out = &answers->info;
  return 0;
}

extern "C" void freeaddrinfo(addrinfo* list) {
  using namespace xtc::guest::io::resolver;
  delete[] reinterpret_cast<Answer*>(list);
  ++lists_freed;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
