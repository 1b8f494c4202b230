// What the calls that read, write and send take: room for bytes, and bytes.
#pragma once

#include <xtc/error.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

namespace xtc {

struct Bytes;

namespace detail {

template <class Range>
concept Contiguous = requires(Range& range) {
  std::size(range);
  std::data(range);
};

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

template <class T>
concept Character = std::same_as<T, char> || std::same_as<T, char8_t>;

template <class T>
concept CharacterArray = std::is_array_v<std::remove_reference_t<T>> && Character<ElementOf<T>>;

// Its elements' bytes are all that it holds: they point to nothing else.
template <class Range>
concept FlatRange =
    Contiguous<Range> && !CharacterArray<Range> && std::is_trivially_copyable_v<ElementOf<Range>> &&
    !std::is_pointer_v<ElementOf<Range>> &&
    !requires(ElementOf<Range> element) { element.substr(0); } &&
    !requires { ElementOf<Range>::extent; } && !std::same_as<ElementOf<Range>, Bytes>;

// These two are named for the compiler's message, which is all that a consteval call can give.
struct a_char_array_may_be_text_or_bytes__write_std_string_view_for_text_or_std_span_for_bytes;
void a_char_array_may_be_text_or_bytes__write_std_string_view_for_text_or_std_span_for_all_its_bytes();

}  // namespace detail

// Room to read into: an array, string, vector or span of one-byte elements. It must not be empty.
struct Buffer {
  Buffer(void* first, std::size_t count) noexcept : data(first), size(count) {}
  template <detail::Contiguous Range>
    requires(sizeof(detail::ElementOf<Range>) == 1)
  Buffer(Range&& range) noexcept : Buffer(std::data(range), std::size(range)) {}

  void* data;
  std::size_t size;
};

// What to write or send: all the bytes of a span, vector or string, or a C string. A literal goes
// without its final null. Any other array of char could be meant either way, and does not compile.
struct Bytes {
  constexpr Bytes(const void* first, std::size_t count) noexcept : data(first), size(count) {}

  template <detail::FlatRange Range>
  Bytes(Range&& range) noexcept
      : Bytes(std::data(range), std::size(range) * sizeof(detail::ElementOf<Range>)) {}

  template <std::convertible_to<std::string_view> Text>
    requires(!detail::Contiguous<Text>)
  Bytes(Text&& text) : Bytes(std::string_view(text)) {}

  template <
      detail::Character Char, std::size_t Size,
      class = detail::
          a_char_array_may_be_text_or_bytes__write_std_string_view_for_text_or_std_span_for_bytes>
  consteval Bytes(const Char (&literal)[Size]) noexcept : Bytes(literal, Size - 1) {
    // Of all addresses, only a literal's counts as constant.
    if (!__builtin_constant_p(static_cast<const Char*>(literal)) || literal[Size - 1] != 0) {
      detail::
          a_char_array_may_be_text_or_bytes__write_std_string_view_for_text_or_std_span_for_all_its_bytes();
    }
  }

  template <detail::Character Char, std::size_t Size>
  Bytes(Char (&array)[Size]) noexcept : Bytes(array, Size) {
    static_assert(Size == 0,
                  "a char array may be text or bytes: write std::string_view(array) for the text "
                  "before its first null, or std::span(array) for all its bytes");
  }

  const void* data;
  std::size_t size;
};

}  // namespace xtc
