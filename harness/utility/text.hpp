#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace xtc {

// Valid UTF-8 that cannot drive a terminal: a stray byte or a control character other than a
// newline is spelled out, as in "\x1b". A tab becomes a space and CRLF a newline.
std::string printable(std::string_view text);

// At most `max_bytes` of the text, then "..." if there was more.
std::string shortened(std::string_view text, std::size_t max_bytes = 80);

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// "1 check", "2 checks".
std::string counted(std::size_t count, std::string_view noun);

// Three significant digits, or all of a longer whole part: "0.812", "4.90", "547", "8,912".
std::string format_figure(double value);
// An exact count, with decimals only when it has them: "21", "21.5".
std::string format_count(double value);

}  // namespace xtc
