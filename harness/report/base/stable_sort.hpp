#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <list>
#include <vector>

namespace xtc::report {

// Clang 19 finds a deprecated call inside the std::stable_sort of libstdc++ 12. A list's sort is
// stable too.
template <class Item, class Projection>
void stable_sort_by(std::vector<Item>& items, Projection key_of) {
  std::list<Item> sorted;
  std::ranges::move(items, std::back_inserter(sorted));
  sorted.sort([&](const Item& left, const Item& right) {
    return std::invoke(key_of, left) < std::invoke(key_of, right);
  });
  std::ranges::move(sorted, items.begin());
}

}  // namespace xtc::report
