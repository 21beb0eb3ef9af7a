#include "diagnose/phrases.h"

#include <algorithm>

#include "base/lists.h"

namespace gpubuild {
namespace {

bool is_passed_over(unsigned char byte) {
  return byte <= ' ' || byte >= 0x7f || byte == '"' || byte == '\'' || byte == '`';
}

}  // namespace

Phrases::Id Phrases::add(std::string_view phrase) {
  std::string kept;
  for (const char c : phrase) {
    if (!is_passed_over(static_cast<unsigned char>(c))) {
      kept += c == '\\' ? '/' : c;
    }
  }
  const auto [entry, is_new] = ids_.emplace(kept, static_cast<Id>(lengths_.size()));
  if (is_new) {
    lengths_.push_back(static_cast<std::uint32_t>(kept.size()));
  }
  return entry->second;
}

void Phrases::compile() {
  for (std::size_t byte = 0; byte < columns_.size(); ++byte) {
    columns_[byte] = is_passed_over(static_cast<unsigned char>(byte)) ? 0 : 1;
  }
  std::size_t rows = 1;
  std::string_view previous;
  for (const auto& [phrase, id] : ids_) {
    rows += phrase.end() - std::ranges::mismatch(phrase, previous).in1;
    previous = phrase;
    for (const char c : phrase) {
      std::uint8_t& column = columns_[static_cast<unsigned char>(c)];
      column = column == 1 ? static_cast<std::uint8_t>(width_++) : column;
    }
  }
  columns_['\\'] = columns_['/'];

  next_.resize(rows * width_);
  endings_.resize(rows);
  std::uint32_t last_row = 0;
  for (const auto& [phrase, id] : ids_) {
    std::uint32_t state = 0;
    for (const char c : phrase) {
      std::uint32_t& child = next_[state + columns_[static_cast<unsigned char>(c)]];
      child = child == 0 ? last_row += width_ : child;
      state = child;
    }
    endings_[state / width_].push_back(id);
  }

  // Breadth first, so that the row of a state's longest proper suffix is complete before its own.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> queue{{0, 0}};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const auto [state, suffix] = queue[i];
    for (std::uint32_t column = 1; column < width_; ++column) {
      const std::uint32_t fallback = state == 0 ? 0 : next_[suffix + column];
      std::uint32_t& child = next_[state + column];
      if (child == 0) {
        child = fallback;
        continue;
      }
      const std::uint32_t child_suffix = fallback & ~ends_phrase;
      queue.emplace_back(child, child_suffix);
      append(endings_[child / width_], endings_[child_suffix / width_]);
      child |= endings_[child / width_].empty() ? 0 : ends_phrase;
    }
    next_[state] = state;
  }
}

}  // namespace gpubuild
