#include "patch/pattern.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

// The name after the '$' that the text starts with; empty if there is none.
std::string_view leading_name(std::string_view text) {
  if (text.size() < 2 || text[0] != '$' || (!is_letter(text[1]) && text[1] != '_')) {
    return {};
  }
  const std::string_view rest = text.substr(1);
  return {rest.begin(), std::ranges::find_if_not(rest, is_word_char)};
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view text) {
  std::size_t g = 0;
  std::size_t star = std::string_view::npos;
  std::size_t resume = 0;
  for (std::size_t t = 0; t < text.size();) {
    if (g < glob.size() && glob[g] == '*') {
      star = ++g;
      resume = t;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == text[t])) {
      ++g;
      ++t;
    } else if (star != std::string_view::npos) {
      g = star;
      t = ++resume;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

Pattern::Pattern(std::string_view text, Language language) : language_(language) {
  std::size_t literal_start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool marks_focus = rest.starts_with("{{") || rest.starts_with("}}");
    if (!marks_focus && leading_name(rest).empty()) {
      ++at;
      continue;
    }
    add_literals(text.substr(literal_start, at - literal_start));
    if (marks_focus) {
      elements_.push_back({rest[0] == '{' ? Kind::FocusStart : Kind::FocusEnd});
    }
    at += marks_focus ? 2 : add_capture(rest);
    literal_start = at;
  }
  add_literals(text.substr(literal_start));

  const auto position = [&](Kind kind) { return std::ranges::find(elements_, kind, &Element::kind); };
  if (position(Kind::FocusStart) > position(Kind::FocusEnd) ||
      (position(Kind::FocusStart) != elements_.end() && position(Kind::FocusEnd) == elements_.end())) {
    throw Error("{{ and }} must come as a pair");
  }
  anchor_ = !elements_.empty() && elements_[0].kind == Kind::Operand ? 1 : 0;
  if (anchor_ < elements_.size() && elements_[anchor_].kind == Kind::FocusStart) {
    ++anchor_;
  }
  if (anchor_ >= elements_.size() || elements_[anchor_].kind >= Kind::Operand) {
    throw Error("a pattern must start with a token, or with $name:operand and a token");
  }
  choose_probe();
}

void Pattern::add_literals(std::string_view text) {
  const Source source(std::string(text), language_, {});
  for (int i = 0; i < source.size(); ++i) {
    if (!source.is_end(i)) {
      elements_.push_back(
          {source.is_string(i) ? Kind::Text : Kind::Literal, "", {std::string(source.content(i))}});
    }
  }
}

std::size_t Pattern::add_capture(std::string_view text) {
  Element& element = elements_.emplace_back(Element{Kind::Argument, std::string(leading_name(text))});
  std::size_t size = 1 + element.name.size();
  const std::string_view rest = text.substr(size);
  if (rest.starts_with("...")) {
    element.kind = Kind::Arguments;
    return size + 3;
  }
  if (rest.size() < 2 || rest[0] != ':' || (!is_word_char(rest[1]) && rest[1] != '"' && rest[1] != '*')) {
    return size;
  }
  const std::size_t start = ++size;
  for (bool quoted = false; size < text.size(); ++size) {
    const char c = text[size];
    quoted = quoted != (c == '"');
    if (!quoted && !is_word_char(c) && c != '"' && c != '*' && c != '?' && c != '|') {
      break;
    }
  }
  static const std::map<std::string_view, Kind> classes = {
      {"word", Kind::Word}, {"string", Kind::String}, {"number", Kind::Number}, {"operand", Kind::Operand}};
  const std::string_view choice = text.substr(start, size - start);
  if (classes.contains(choice)) {
    element.kind = classes.at(choice);
    return size;
  }
  element.kind = Kind::OneOf;
  for (std::string_view glob : split(choice, "|")) {
    if (glob.starts_with('"') && (glob.size() < 2 || !glob.ends_with('"'))) {
      throw Error(fmt::format("the quote in {} is not closed", glob));
    }
    element.spellings.emplace_back(glob);
  }
  return size;
}

bool Pattern::fits(const Element& element, const Source& source, int index) const {
  const bool any_case = language_ == Language::CMake && source.parent(index) < 0;
  switch (element.kind) {
    case Kind::Literal:
      return any_case ? to_lower(source[index]) == element.spellings[0]
                      : source[index] == element.spellings[0];
    case Kind::Text: return source.is_string(index) && source.content(index) == element.spellings[0];
    case Kind::Word: return source.is_word(index);
    case Kind::String: return source.is_string(index);
    case Kind::Number: return source.token(index).kind == TokenKind::Number;
    default: break;
  }
  return std::ranges::any_of(element.spellings, [&](std::string_view glob) {
    if (glob.starts_with('"')) {
      // In CMake and Make a word is a string without its quotes.
      const bool is_text = source.is_string(index) || (source.is_word(index) && language_ >= Language::CMake);
      return is_text && glob_matches(glob.substr(1, glob.size() - 2), source.content(index));
    }
    return !source.is_string(index) && !source.is_end(index) &&
           (any_case ? glob_matches(glob, to_lower(source[index])) : glob_matches(glob, source[index]));
  });
}

struct Pattern::Attempt {
  const Source& source;
  Match match;
  // Bounds the backtracking, so that time stays linear in the file.
  int steps_left = 2000;
};

bool Pattern::match_from(std::size_t element, int index, Attempt& attempt) const {
  if (element == elements_.size()) {
    attempt.match.span.last = index;
    return true;
  }
  const Source& source = attempt.source;
  const Element& wanted = elements_[element];
  const auto rest_matches = [&](int last) {
    if (!match_from(element + 1, last, attempt)) {
      return false;
    }
    if (!wanted.name.empty()) {
      attempt.match.captures[wanted.name] = {index, last};
    }
    return true;
  };
  if (wanted.kind == Kind::FocusStart || wanted.kind == Kind::FocusEnd) {
    (wanted.kind == Kind::FocusStart ? attempt.match.focus.first : attempt.match.focus.last) = index;
    return rest_matches(index);
  }
  if (wanted.kind < Kind::Operand) {
    return fits(wanted, source, index) && rest_matches(index + 1);
  }
  // A run is as short as can be, except that the last one in a pattern takes all it can.
  const bool commas = wanted.kind == Kind::Arguments;
  const bool takes_all = element + 1 == elements_.size();
  for (int last = index; --attempt.steps_left > 0; last = source.next(last)) {
    const bool stopped = source.is_end(last) || source.closes(last) || source[last] == ";" ||
                         (source[last] == "," && !commas) ||
                         source.token(last).place != source.token(index - 1).place;
    if ((last > index || commas) && (stopped || !takes_all) && rest_matches(last)) {
      return true;
    }
    if (stopped) {
      break;
    }
  }
  return false;
}

std::optional<Match> Pattern::match_at(const Source& source, int index) const {
  if (!fits(elements_[anchor_], source, index) || !source.is_live(index)) {
    return std::nullopt;
  }
  // A name is not matched as the tail of a longer one, nor where a directive defines or tests it.
  const bool in_directive = source.token(index).place == TokenPlace::Directive && source[index] != "#" &&
                            !is_condition_value(source, index);
  if (in_directive || (source.is_word(index) && is_qualified(source, index))) {
    return std::nullopt;
  }
  const bool after_operand = elements_[0].kind == Kind::Operand;
  Attempt attempt{source, {.span = {index, index}, .focus = {-1, -1}}};
  if (!match_from(after_operand ? 1 : 0, index, attempt)) {
    return std::nullopt;
  }
  Match& match = attempt.match;
  if (after_operand) {
    match.span.first = operand_start(source, index);
    if (match.span.first == index) {
      return std::nullopt;
    }
    match.captures[elements_[0].name] = {match.span.first, index};
  }
  if (match.focus.first < 0) {
    match.focus = match.span;
  }
  return std::move(match);
}

void Pattern::choose_probe() {
  std::size_t best = 0;
  int offset = 0;
  for (std::size_t at = anchor_; at < elements_.size() && language_ != Language::CMake; ++at) {
    const Element& element = elements_[at];
    if (element.kind == Kind::FocusStart || element.kind == Kind::FocusEnd) {
      continue;
    }
    if (element.kind >= Kind::Operand) {
      break;
    }
    std::bitset<256> bytes;
    std::size_t shortest =
        element.kind == Kind::Literal || element.kind == Kind::OneOf ? std::string::npos : 0;
    for (const std::string& spelling : element.spellings) {
      const bool is_open =
          element.kind == Kind::OneOf && std::string_view("*?\"").contains(spelling.substr(0, 1));
      shortest = std::min(shortest, is_open ? 0 : spelling.size());
      bytes.set(static_cast<unsigned char>(spelling[0]));
    }
    if (shortest > best) {
      best = shortest;
      probe_offset_ = offset;
      probe_bytes_ = bytes;
    }
    ++offset;
  }
}

std::vector<Match> Pattern::find_all(const Source& source) const {
  std::vector<Match> matches;
  const char* text = source.text().c_str();
  for (int i = 0, size = source.size(); i + probe_offset_ < size; ++i) {
    if (probe_bytes_[static_cast<unsigned char>(text[source.token(i + probe_offset_).begin])]) {
      if (std::optional<Match> match = match_at(source, i)) {
        matches.push_back(std::move(*match));
      }
    }
  }
  return matches;
}

std::vector<RequiredToken> Pattern::required_tokens() const {
  std::vector<RequiredToken> required;
  char preceded_by = 0;
  for (const Element& element : elements_) {
    if (!element.spellings.empty()) {
      const bool in_string =
          element.kind == Kind::Text || std::ranges::any_of(element.spellings, [](const std::string& glob) {
            return glob.starts_with('"');
          });
      required.push_back({element.spellings, in_string, language_ < Language::CMake ? preceded_by : '\0'});
    }
    if (element.kind != Kind::FocusStart && element.kind != Kind::FocusEnd) {
      preceded_by = element.kind == Kind::Literal ? element.spellings[0].back() : '\0';
    }
  }
  return required;
}

bool Pattern::captures(std::string_view name) const {
  return std::ranges::contains(elements_, name, &Element::name);
}

Strings names_in(std::string_view replacement) {
  Strings names;
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    if (const std::string_view name = leading_name(replacement.substr(at)); !name.empty()) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string expand(std::string_view replacement, const Match& match, const Source& source) {
  std::string text;
  for (std::size_t at = 0; at < replacement.size(); ++at) {
    const std::string_view rest = replacement.substr(at);
    const bool braced = rest.starts_with("${");
    const auto capture = match.captures.find(braced ? before(rest.substr(2), "}") : leading_name(rest));
    if (capture == match.captures.end()) {
      text += replacement[at];
    } else {
      text += source[capture->second];
      at += capture->first.size() + (braced ? 2 : 0);
    }
  }
  return text;
}

}  // namespace gpubuild::patch
