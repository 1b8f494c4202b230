// How this guest was compiled.
#pragma once

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

namespace xtc::guest {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace xtc::guest
