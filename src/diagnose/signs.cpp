#include "diagnose/signs.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpubuild {
namespace {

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
