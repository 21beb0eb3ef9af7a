#include "patch/script_flags.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

bool is_separator(char c) {
  return is_space(c) || c == ';';
}

bool is_call(const Source& source, int open) {
  return source[open] == "(" && operand_start(source, open) < open;
}

int outermost_bracket(const Source& source, int index) {
  while (source.parent(index) >= 0) {
    index = source.parent(index);
  }
  return index;
}

bool is_python_flag_string(const Source& source, int index) {
  const int open = source.parent(index);
  const bool is_key = source[open] == "{" && source[index + 1] == ":";
  if (!source.is_string(index) || is_key || starts_statement(source, index) ||
      source.is_any(index + 1, {"in", "not", "==", "!="}) || source.is_any(index - 1, {"==", "!="}) ||
      source[open - 1] == "in") {
    return false;
  }
  return !is_call(source, open) ||
         source.is_any(open - 1, {"append", "insert", "system", "split", "dict", "join"}) ||
         source[index - 1] == "=";
}

// The words lose a generator expression around them: $<$<COMPILE_LANGUAGE:CUDA>:-arch=sm_35>.
void add_words(const Source& source, int index, int group, std::vector<ScriptWord>& words) {
  const std::string_view content = source.content(index);
  const bool cmake = source.language() == Language::CMake;
  for (std::string_view text : split(content, " \t\r\n;")) {
    if (cmake && text.starts_with("$<") && text.contains(">:")) {
      text.remove_prefix(text.rfind(">:") + 2);
    }
    while (cmake && text.ends_with('>') && !text.contains("<")) {
      text.remove_suffix(1);
    }
    const bool make = source.language() == Language::Make;
    while (make && text.ends_with(')') && std::ranges::count(text, ')') > std::ranges::count(text, '(')) {
      text.remove_suffix(1);
    }
    // A comma may end an argument of one of Make's functions.
    const bool has_argument = make && (text.ends_with(',') || text.contains(",-") || text.contains(",$"));
    const int next = index + (source[index + 1] == "+" ? 2 : 1);
    const bool is_cut = source.language() == Language::Python && text.end() == content.end() &&
                        (source.is_string(next) ? !source.content(next).starts_with(' ') : next == index + 2);
    words.push_back({text, static_cast<std::size_t>(text.data() - source.text().data()), index,
                     is_cut || has_argument, group});
  }
}

bool is_item(const Source& source, int index) {
  return source.is_any(index - 1, {"[", "(", ","}) && source.is_any(index + 1, {"]", ")", ","});
}

// The whole of `list.append("text")`; empty if the string is not in one.
Span appending_statement(const Source& source, int index) {
  const int open = source.parent(index);
  const Span statement{operand_start(source, open), index + 2};
  const bool appends = is_item(source, index) && source[open - 1] == "append" &&
                       starts_statement(source, statement.first) && source.is_end(statement.last);
  return appends ? statement : Span();
}

bool is_list_item(const Source& source, int index) {
  // A row such as ("pascal", "-arch=sm_60") has fields, not items.
  const int open = source.parent(index);
  const bool is_row = source[open] == "(" && source.is_any(source.parent(open), {"[", "("}) &&
                      source.is_any(open - 1, {"[", "(", ","}) && !source.content(open + 1).starts_with('-');
  return !is_row && is_item(source, index) && source.parent(index) >= 0 &&
         !is_call(source, source.parent(index)) && !source.reads(index - 1, {"(", source[index], ")"});
}

void remove_python_strings(const Source& source, const std::set<int>& strings, Editor& editor) {
  std::set<int> lists;
  for (const int index : strings) {
    if (const Span statement = appending_statement(source, index); statement.size() > 0) {
      editor.remove(statement);
    } else if (is_list_item(source, index)) {
      lists.insert(source.parent(index));
    } else {
      const std::string_view content = source.content(index);
      const auto begin = static_cast<std::size_t>(content.data() - source.text().data());
      editor.replace_bytes(begin, begin + content.size(), "");
    }
  }
  for (const int open : lists) {
    const std::vector<Span> items = source.arguments(open);
    std::vector<bool> removed;
    removed.reserve(items.size());
    for (const Span item : items) {
      removed.push_back(item.size() == 1 && strings.contains(item.first));
    }
    editor.remove_items(items, removed);
  }
}

// A continued line goes with the backslash that led to it.
void remove_make_words(const Source& source, Span run, Editor& editor) {
  if (source.is_end(run.last) && !source.is_end(run.first - 1)) {
    editor.replace_bytes(source.token(run.first - 1).end(), source.token(run.last - 1).end(), "");
  } else {
    editor.replace_bytes(source.token(run.first).begin, source.token(run.last).begin, "");
  }
}

}  // namespace

int first_of_line(const Source& source, int index) {
  while (!source.is_end(index - 1)) {
    --index;
  }
  return index;
}

std::string command_of(const Source& source, int index) {
  if (source.language() == Language::CMake) {
    return to_lower(source[outermost_bracket(source, index) - 1]);
  }
  return to_lower(source[first_of_line(source, index)]);
}

std::vector<ScriptWord> script_words(const Source& source) {
  std::vector<ScriptWord> words;
  int line = 0;
  bool is_pattern = false;
  for (int i = 0; i < source.size(); ++i) {
    line = source.is_end(i - 1) ? i : line;
    // From such a function to the first comma, Make's words are what it looks for.
    const bool searches =
        source[i].contains("$(filter") || source[i].contains("$(findstring") || source[i].contains("$(subst");
    is_pattern = searches || (is_pattern && i != line && !source[i - 1].contains(','));
    if (!source.is_live(i) || (!source.is_word(i) && !source.is_string(i))) {
      continue;
    }
    if (source.language() == Language::Python) {
      if (is_python_flag_string(source, i)) {
        add_words(source, i, source.parent(i) < 0 ? line : source.parent(i), words);
      }
    } else if (source.language() == Language::CMake) {
      const std::string command = command_of(source, i);
      const bool appends = command == "string" && source[source.parent(i) + 1] == "APPEND";
      const bool removes = command == "list" && source[source.parent(i) + 1] != "APPEND";
      if (source.parent(i) >= 0 && !removes && !command.starts_with("check_") && !command.ends_with("if") &&
          command != "message" && command != "option" && (command != "string" || appends)) {
        add_words(source, i, outermost_bracket(source, i), words);
      }
    } else if (!source.is_any(line, {"echo", "@echo", "ifeq", "ifneq", "$(info", "$(warning", "$(error"}) &&
               !is_pattern) {
      add_words(source, i, line, words);
    }
  }
  return words;
}

bool leaves_empty_string(const Source& source, const ScriptWord& first, const ScriptWord& last) {
  const auto is_stuck = [&](const ScriptWord& word) {
    const std::size_t begin = first.token == word.token ? first.begin : word.begin;
    const std::size_t end = last.token == word.token ? last.end() : word.end();
    return trim(source.content(word.token)).size() == end - begin && !is_list_item(source, word.token) &&
           appending_statement(source, word.token).size() == 0;
  };
  return source.language() == Language::Python && (is_stuck(first) || is_stuck(last));
}

void remove_words(const Source& source, const std::vector<ScriptWord>& words, std::vector<bool> removed,
                  Editor& editor) {
  // Left alone, such an option would take the next one for its value.
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_whole_value =
        words[i].token == words[i - 1].token || trim(source.content(words[i].token)) == words[i].text;
    if (removed[i] && is_whole_value &&
        (words[i - 1].text == "-Xcompiler" || words[i - 1].text == "--compiler-options")) {
      removed[i - 1] = true;
    }
  }
  const std::string& text = source.text();
  std::set<int> whole_tokens;
  for (std::size_t first = 0; first < words.size(); ++first) {
    if (!removed[first]) {
      continue;
    }
    std::size_t last = first;
    while (last + 1 < words.size() && removed[last + 1] && words[last + 1].token == words[first].token) {
      ++last;
    }
    std::size_t begin = words[first].begin;
    std::size_t end = words[last].end();
    if (trim(source.content(words[first].token)).size() == end - begin) {
      whole_tokens.insert(words[first].token);
    } else {
      const bool has_lead = begin > source.token(words[first].token).begin && is_separator(text[begin - 1]);
      begin -= has_lead ? 1 : 0;
      end += !has_lead && end < text.size() && is_separator(text[end]) ? 1 : 0;
      editor.replace_bytes(begin, end, "");
    }
    first = last;
  }
  if (source.language() == Language::Python) {
    remove_python_strings(source, whole_tokens, editor);
    return;
  }
  for (auto at = whole_tokens.begin(); at != whole_tokens.end();) {
    Span run{*at, *at};
    for (; at != whole_tokens.end() && *at == run.last; ++at) {
      ++run.last;
    }
    if (source.language() == Language::Make) {
      remove_make_words(source, run, editor);
    } else if (source[run.last] == "CACHE") {
      editor.replace(run, "\"\"");
    } else {
      editor.remove(run);
    }
  }
}

}  // namespace gpubuild::patch
