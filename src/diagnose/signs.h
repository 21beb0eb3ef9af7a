#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "diagnose/phrases.h"

namespace gpubuild {

// Patterns made of phrases, as docs/explain.md describes them. Those that start alike share their steps.
class Signs {
 public:
  enum class Gap { Anywhere, None, SameLine, Near, LineEnd };

  struct Step {
    std::size_t previous = 0;
    Gap gap = Gap::Anywhere;
    std::vector<std::size_t> completes;  // the patterns that end here
  };

  struct Use {
    std::size_t step;
    bool ends_in_number;
  };

  // Where a phrase stands in the patterns.
  struct Uses {
    std::vector<Use> adjoining;  // right after another step
    std::vector<Use> others;
  };

  // The step that stands for the start of a line.
  static constexpr std::size_t line_start = 0;

  void add(std::string_view pattern, std::size_t number);
  void compile() { phrases_.compile(); }

  const Phrases& phrases() const { return phrases_; }
  const std::vector<Step>& steps() const { return steps_; }
  const Uses& uses_of(Phrases::Id phrase) const { return uses_[phrase]; }
  const std::vector<std::size_t>& line_end_steps() const { return line_end_steps_; }

 private:
  std::size_t add_step(std::size_t previous, Gap gap, std::string_view choices);

  Phrases phrases_;
  std::vector<Step> steps_{1};
  std::vector<Uses> uses_;
  std::vector<std::size_t> line_end_steps_;
  std::map<std::tuple<std::size_t, Gap, std::string>, std::size_t> known_steps_;
};

// Follows the patterns through a stream, in constant memory.
class SignMatcher {
 public:
  // Offsets in the stream.
  struct Match {
    std::uint64_t first = 0;   // within its first phrase
    std::uint64_t last = 0;    // its last byte
    std::uint64_t number = 0;  // the digit that '#' stood for; 0 without one
  };

  explicit SignMatcher(const Signs& signs) : signs_(signs), reached_(signs.steps().size()) { start_line(); }

  // Each calls found(pattern number, Match).
  template <typename Found>
  void scan(std::string_view text, std::uint64_t offset, Found found) {
    signs_.phrases().scan(text, cursor_, [&](Phrases::Id phrase, std::size_t at) {
      const std::uint64_t start = cursor_.count - signs_.phrases().length(phrase);
      const auto try_each = [&](const std::vector<Signs::Use>& uses) {
        for (const Signs::Use& use : uses) {
          if (advance(use, start, offset + at)) {
            report(use.step, found);
          }
        }
      };
      if (step_ended_at(start)) {
        try_each(signs_.uses_of(phrase).adjoining);
      }
      try_each(signs_.uses_of(phrase).others);
    });
  }

  template <typename Found>
  void end_line(Found found) {
    if (last_reached_ == cursor_.count) {
      for (const std::size_t step : signs_.line_end_steps()) {
        const Reached& before = reached_[signs_.steps()[step].previous];
        if (before.line == line_ && before.count == cursor_.count) {
          reached_[step] = before;
          report(step, found);
        }
      }
    }
    start_line();
  }

 private:
  struct Reached {
    std::uint64_t line = 0;  // 0 until it is reached
    std::uint64_t count = 0;
    Match match;
  };

  void start_line() {
    reached_[Signs::line_start].line = ++line_;
    reached_[Signs::line_start].count = cursor_.count;
    recent_ends_[cursor_.count % recent_ends_.size()] = cursor_.count;
  }
  bool step_ended_at(std::uint64_t count) const { return recent_ends_[count % recent_ends_.size()] == count; }
  bool advance(const Signs::Use& use, std::uint64_t start, std::uint64_t offset);

  template <typename Found>
  void report(std::size_t step, Found found) const {
    for (const std::size_t pattern : signs_.steps()[step].completes) {
      found(pattern, reached_[step].match);
    }
  }

  const Signs& signs_;
  std::vector<Reached> reached_;  // the latest time, for each step
  // Spares common phrases such as ":" a look at every step that they could follow. Longer than any phrase.
  std::array<std::uint64_t, 256> recent_ends_{};
  Phrases::Cursor cursor_;
  std::uint64_t line_ = 0;
  std::uint64_t last_reached_ = 0;
};

}  // namespace gpubuild
