#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace gpubuild {

// Finds any number of phrases in a stream, with one table look-up a byte (Aho and Corasick's automaton).
// Spaces, line ends, quotes and bytes outside ASCII are passed over, and '\' is '/'. So a phrase is found
// however a console wrapped it, and whichever quotes and code page the tool used.
class Phrases {
 public:
  using Id = std::uint32_t;

  struct Cursor {
    std::uint32_t state = 0;
    std::uint64_t count = 0;  // of the bytes so far that were not passed over
  };

  // Phrases that differ only in what is passed over get the same id.
  Id add(std::string_view phrase);
  // Call once, after the last add().
  void compile();

  std::size_t size() const { return lengths_.size(); }
  std::uint32_t length(Id id) const { return lengths_[id]; }

  // Calls found(id, index of its last byte) with `cursor` just behind each phrase.
  template <typename Found>
  void scan(std::string_view text, Cursor& cursor, Found found) const {
    const std::uint32_t* next = next_.data();
    std::uint32_t state = cursor.state;
    std::uint64_t count = cursor.count;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::uint32_t column = columns_[static_cast<unsigned char>(text[at])];
      state = next[state + column];
      count += column != 0 ? 1 : 0;
      if (state >= ends_phrase) [[unlikely]] {
        state -= ends_phrase;
        cursor.count = count;
        for (const Id id : endings_[state / width_]) {
          found(id, at);
        }
      }
    }
    cursor = {state, count};
  }

 private:
  static constexpr std::uint32_t ends_phrase = 1U << 31;

  std::map<std::string, Id> ids_;
  std::vector<std::uint32_t> lengths_;
  std::array<std::uint8_t, 256> columns_{};  // 0 is passed over; 1 is in no phrase
  std::uint32_t width_ = 2;
  std::vector<std::uint32_t> next_;  // a state is the offset of its row
  std::vector<std::vector<Id>> endings_;
};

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
