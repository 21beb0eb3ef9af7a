#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.h"

namespace gpubuild::patch {

// The bytes begin ... end - 1 become `text`.
struct Splice {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
  bool supporting = false;  // an include or a helper, which is not listed as an edit
};

// Collects changes to one file. Text is given with '\n' and written with the file's own line ends.
class Editor {
 public:
  explicit Editor(const Source& source) : source_(source) {}

  void replace(Span span, std::string_view text);
  void replace(int index, std::string_view text) { replace({index, index + 1}, text); }
  void replace_bytes(std::size_t begin, std::size_t end, std::string_view text);
  void insert_before(int index, std::string_view text);
  void insert_after(int index, std::string_view text);
  void wrap(Span span, std::string_view opening, std::string_view closing);
  // Puts the tokens under a preprocessor condition, such as "#ifndef _WIN32".
  void guard(Span span, std::string_view condition);
  // Takes lines that become empty with it, and leaves `pass` in a Python block that would have nothing else.
  void remove(Span span);
  // Removes parts of a comma-separated list, each with a comma.
  void remove_items(const std::vector<Span>& items, const std::vector<bool>& removed);

  // Makes a header ("<vector>") or a module ("os") available at the token, unless it is.
  void need_import(const std::string& name, int use);
  // Puts a definition ahead of the token, unless the file has its first line.
  void need_helper(const std::string& text, int use);

  bool empty() const { return splices_.empty(); }
  // In order. Of two that overlap the later is left out, for the next round.
  std::vector<Splice> take_splices();

 private:
  std::string with_line_ends(std::string_view text, std::size_t offset) const;
  void insert_lines(std::size_t offset, std::string text);
  const std::vector<int>& import_lines();
  bool imports(int line, std::string_view name) const;
  // The last import at the top level that the token can see, or -1.
  int anchor_for(int use);
  bool is_available(const std::string& name, int use);
  void make_available(const std::string& name, int anchor, int from);
  std::size_t top_of_file() const;
  bool has_line(std::string_view line) const;

  const Source& source_;
  std::vector<Splice> splices_;
  std::optional<std::vector<int>> import_lines_;
  // For a header, module or helper, the places from which it is available, by their branch.
  std::map<std::string, std::map<int, int>> available_;
};

}  // namespace gpubuild::patch
