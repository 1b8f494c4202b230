#include "harness/report/formats/document.hpp"

#include <algorithm>

namespace xtc::report {

void Table::drop_empty_columns() {
  for (std::size_t column = columns.size(); column-- > 0;) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[column].text.empty(); })) {
      continue;
    }
    const auto offset = static_cast<std::ptrdiff_t>(column);
    columns.erase(columns.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
  }
}

}  // namespace xtc::report
