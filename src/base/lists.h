#pragma once

#include <algorithm>
#include <vector>

namespace gpubuild {

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename T, typename Value>
void add_once(std::vector<T>& list, const Value& value) {
  if (!std::ranges::contains(list, value)) {
    list.emplace_back(value);
  }
}

}  // namespace gpubuild
