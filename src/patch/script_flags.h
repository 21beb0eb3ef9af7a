#pragma once

#include <string_view>
#include <vector>

#include "patch/editor.h"
#include "syntax/source.h"

namespace gpubuild::patch {

// One word of a command line in a Python, CMake or Make script. A string may hold several.
struct ScriptWord {
  std::string_view text;
  std::size_t begin = 0;
  int token = 0;
  bool is_cut = false;  // more text belongs to its end, or less
  int group = 0;        // the same for the words of one list, command or line

  std::size_t end() const { return begin + text.size(); }
};

// In live code, leaving out messages, docstrings and what is only tested for.
std::vector<ScriptWord> script_words(const Source& source);
// Whether removing the words would leave a Python string empty that cannot itself be removed.
bool leaves_empty_string(const Source& source, const ScriptWord& first, const ScriptWord& last);

// Each with its separator and any -Xcompiler before it, and with its string or list item if nothing is left
// there.
void remove_words(const Source& source, const std::vector<ScriptWord>& words, std::vector<bool> removed,
                  Editor& editor);
// The first token of the logical line of Make that holds the token.
int first_of_line(const Source& source, int index);

// The CMake command or the first word of the Make line that holds the token, in lower case.
std::string command_of(const Source& source, int index);

}  // namespace gpubuild::patch
