#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace xtc::report {

// One record of RFC 4180, in which no field can be taken for a spreadsheet's formula.
std::string csv_line(std::initializer_list<std::string_view> fields);

// Every digit, or an empty field.
std::string csv_number(std::optional<double> value);

}  // namespace xtc::report
