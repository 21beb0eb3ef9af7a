#include "explain/signs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "base/text.h"

namespace gpubuild {
namespace {

bool is_passed_over(unsigned char byte) {
  return byte <= ' ' || byte >= 0x7f || byte == '"' || byte == '\'' || byte == '`';
}

std::uint64_t widest(Signs::Gap gap) {
  switch (gap) {
    case Signs::Gap::Near: return 400;
    // A log that has lost its line ends is one line, in which distant phrases are unrelated.
    case Signs::Gap::SameLine: return 1000;
    default: return 0;
  }
}

// "a{b|c}" gives "ab" and "ac".
Strings spellings(std::string_view choices) {
  if (!choices.contains("{")) {
    return {std::string(choices)};
  }
  const std::string_view group = before(after(choices, "{"), "}");
  if (!after(choices, "{").contains("}") || group.contains("{")) {
    throw Error(fmt::format("the braces in the sign '{}' do not pair up", choices));
  }
  Strings all;
  for (const std::string& rest : spellings(after(choices, "}"))) {
    for (std::size_t start = 0; start <= group.size();) {
      const std::string_view choice = before(group.substr(start), "|");
      all.push_back(fmt::format("{}{}{}", before(choices, "{"), choice, rest));
      start += choice.size() + 1;
    }
  }
  return all;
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

std::size_t Signs::add_step(std::size_t previous, Gap gap, std::string_view choices) {
  const auto [known, is_new] =
      known_steps_.emplace(std::tuple(previous, gap, std::string(choices)), steps_.size());
  const std::size_t step = known->second;
  if (!is_new) {
    return step;
  }
  steps_.push_back({previous, gap});
  if (gap == Gap::LineEnd) {
    line_end_steps_.push_back(step);
    return step;
  }
  for (std::string phrase : spellings(choices)) {
    const bool ends_in_number = phrase.ends_with('#');
    for (char digit = '0'; digit <= (ends_in_number ? '9' : '0'); ++digit) {
      if (ends_in_number) {
        phrase.back() = digit;
      }
      const Phrases::Id id = phrases_.add(phrase);
      uses_.resize(phrases_.size());
      (gap == Gap::None ? uses_[id].adjoining : uses_[id].others).push_back({step, ends_in_number});
    }
  }
  return step;
}

void Signs::add(std::string_view pattern, std::size_t number) {
  static const std::map<std::string_view, Gap> operators{
      {"^", Gap::None}, {"+", Gap::None}, {"*", Gap::SameLine}, {"**", Gap::Near}, {"$", Gap::LineEnd}};
  std::size_t step = line_start;
  Gap gap = Gap::Anywhere;
  std::string choices;
  for (const std::string_view word : split(pattern, " ")) {
    if (const auto next = operators.find(word); next != operators.end()) {
      step = choices.empty() ? step : add_step(step, gap, choices);
      gap = next->second;
      choices.clear();
    } else {
      choices += word;
    }
  }
  step = add_step(step, gap, choices);
  steps_[step].completes.push_back(number);
}

bool SignMatcher::advance(const Signs::Use& use, std::uint64_t start, std::uint64_t offset) {
  const Signs::Step& step = signs_.steps()[use.step];
  Match match{.first = offset};
  if (step.gap != Signs::Gap::Anywhere) {
    const Reached& before = reached_[step.previous];
    if (before.line == 0 || start < before.count || start - before.count > widest(step.gap) ||
        (step.gap == Signs::Gap::SameLine && before.line != line_)) {
      return false;
    }
    match = step.previous == Signs::line_start ? match : before.match;
  }
  match.last = offset;
  match.number = use.ends_in_number ? offset : match.number;
  reached_[use.step] = {line_, cursor_.count, match};
  last_reached_ = cursor_.count;
  recent_ends_[cursor_.count % recent_ends_.size()] = cursor_.count;
  return true;
}

}  // namespace gpubuild
