#pragma once

#include <algorithm>
#include <vector>

namespace gpubuild {

template <typename List, typename Value>
bool has(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename T, typename Value>
void add_once(std::vector<T>& list, const Value& value) {
  if (!has(list, value)) {
    list.emplace_back(value);
  }
}

}  // namespace gpubuild
