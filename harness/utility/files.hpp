#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The path "-" is standard input or output. Every failure is an InputError that names the file.
namespace xtc {

// The limit for sources, objects, programs and kernel images.
inline constexpr std::size_t max_build_file_bytes = std::size_t{1} << 30;

// Refuses a file of more than `max_bytes`, without reading the rest of it.
std::string read_file(const std::string& path, std::size_t max_bytes);

// Replaces the file in one step: after a failure or a signal it holds the old text or the new.
void write_file(const std::string& path, std::string_view text);

// Fails now if write_file() plainly would, so that a long run does not end in a wrong path.
void require_writable(const std::string& path);

}  // namespace xtc
