// The guest's own getaddrinfo, so that no check can send a query. Windows keeps the system's, and
// is asked only for localhost.
#pragma once

#include <atomic>

namespace xtc::guest::io::resolver {

// It knows these names, and "localhost", which is 127.0.0.1.
inline constexpr const char* second_answers = "second.test";  // 127.0.0.2, then 127.0.0.1
inline constexpr const char* unanswered = "unanswered.test";  // the server does not answer
inline constexpr const char* held = "held.test";              // as localhost, once `is_released`

inline std::atomic<int> lookups_begun{0};
inline std::atomic<int> lists_freed{0};
inline std::atomic<bool> is_released{false};

}  // namespace xtc::guest::io::resolver
