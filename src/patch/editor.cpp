#include "patch/editor.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/structure.h"

namespace gpubuild::patch {

std::string Editor::with_line_ends(std::string_view text, std::size_t offset) const {
  if (!text.contains("\n")) {
    return std::string(text);
  }
  const std::string& file = source_.text();
  std::size_t newline = file.find('\n', offset);
  newline = newline == std::string::npos ? file.rfind('\n') : newline;
  const bool crlf = newline != std::string::npos && newline > 0 && file[newline - 1] == '\r';
  return crlf ? replace_all(replace_all(text, "\r\n", "\n"), "\n", "\r\n") : std::string(text);
}

// Only what differs is replaced, so that a change inside a captured argument does not overlap this one.
void Editor::replace_bytes(std::size_t begin, std::size_t end, std::string_view text) {
  const std::string written = with_line_ends(text, begin);
  std::string_view rest = written;
  const std::string& file = source_.text();
  for (; end > begin + 1 && !rest.empty() && file[end - 1] == rest.back(); --end) {
    rest.remove_suffix(1);
  }
  if (std::string_view(file).substr(begin, end - begin) != rest) {
    splices_.push_back({begin, end, std::string(rest)});
  }
}

void Editor::replace(Span span, std::string_view text) {
  if (span.size() == 0) {
    insert_after(span.first - 1, text);
  } else {
    replace_bytes(source_.token(span.first).begin, source_.token(span.last - 1).end(), text);
  }
}

void Editor::insert_before(int index, std::string_view text) {
  replace_bytes(source_.token(index).begin, source_.token(index).begin, text);
}

void Editor::insert_after(int index, std::string_view text) {
  replace_bytes(source_.token(index).end(), source_.token(index).end(), text);
}

void Editor::wrap(Span span, std::string_view opening, std::string_view closing) {
  insert_before(span.first, opening);
  insert_after(span.last - 1, closing);
}

void Editor::guard(Span span, std::string_view condition) {
  const std::string_view file = source_.text();
  const std::size_t begin = source_.token(span.first).begin;
  const std::size_t line = source_.line_start(begin);
  const bool starts_line = trim(file.substr(line, begin - line)).empty();
  replace_bytes(starts_line ? line : begin, starts_line ? line : begin,
                (starts_line ? "" : "\n") + std::string(condition) + "\n");
  const std::size_t end = source_.token(span.last - 1).end();
  const std::size_t next = source_.next_line(end);
  const std::string_view rest = trim(file.substr(end, next - end));
  if ((rest.empty() || rest.starts_with("//")) && file[next - 1] == '\n') {
    replace_bytes(next, next, "#endif\n");
  } else {
    replace_bytes(end, end, "\n#endif\n");
  }
}

void Editor::remove(Span span) {
  if (span.size() == 0) {
    return;
  }
  if (source_.language() == Language::Python && starts_statement(source_, span.first) &&
      source_.is_end(span.last)) {
    const int block = source_.token(span.first).branch;
    if (block != 0 &&
        (span.last + 1 >= source_.size() || !source_.is_under_branch_of(span.last + 1, span.first)) &&
        source_[span.first - (source_.is_end(span.first - 1) ? 2 : 1)] == ":") {
      replace(span, "pass");
      return;
    }
  }
  const std::string_view file = source_.text();
  std::size_t begin = source_.token(span.first).begin;
  std::size_t end = source_.token(span.last - 1).end();
  const auto is_blank = [&](std::size_t from, std::size_t to) {
    return trim(file.substr(from, to - from)).empty();
  };
  const std::size_t line = source_.line_start(begin);
  const std::size_t following = source_.next_line(end);
  const bool continues_line = source_.token(span.first).place == TokenPlace::Macro;
  if (!is_blank(end, following) && source_.language() == Language::CMake && source_[span.last] == ")" &&
      is_blank(source_.token(span.first - 1).end(), begin)) {
    begin = source_.token(span.first - 1).end();
  } else if (!is_blank(end, following)) {
    end = file.find_first_not_of(" \t", end);
    begin = source_.closes(span.last) && !is_blank(line, begin) ? file.find_last_not_of(" \t", begin - 1) + 1
                                                                : begin;
  } else if (!is_blank(line, begin)) {
    begin = file.find_last_not_of(" \t", begin - 1) + 1;
  } else if (!continues_line) {
    const bool blank_above = source_.line_of(line) > 1 && is_blank(source_.line_start(line - 1), line);
    begin = line;
    end = blank_above && is_blank(following, source_.next_line(following)) ? source_.next_line(following)
                                                                           : following;
  }
  splices_.push_back({begin, end, ""});
}

void Editor::remove_items(const std::vector<Span>& items, const std::vector<bool>& removed) {
  const int open = items.empty() ? -1 : source_.parent(items[0].first);
  const bool stays_a_tuple = source_[open] == "(" && source_[open - 1] != "import" &&
                             operand_start(source_, open) == open && std::ranges::count(removed, false) == 1;
  if (stays_a_tuple && !removed.back() && source_[items.back().last] != ",") {
    insert_after(items.back().last - 1, ",");
  }
  for (std::size_t first = 0; first < items.size(); ++first) {
    if (!removed[first]) {
      continue;
    }
    std::size_t last = first;
    while (last + 1 < items.size() && removed[last + 1]) {
      ++last;
    }
    const Span run{items[first].first, items[last].last};
    const bool starts_line = source_.line_of(source_.token(run.first - 1).begin) !=
                             source_.line_of(source_.token(run.first).begin);
    if (source_[run.last] == ",") {
      remove({run.first, run.last + 1});
    } else {
      remove({first > 0 && !starts_line && !stays_a_tuple ? run.first - 1 : run.first, run.last});
    }
    first = last;
  }
}

const std::vector<int>& Editor::import_lines() {
  if (!import_lines_) {
    import_lines_.emplace();
    for (int i = 0; i < source_.size(); ++i) {
      if (source_.language() == Language::Cpp
              ? source_.token(i).place == TokenPlace::Directive && source_.reads(i, {"#", "include"})
              : source_.language() == Language::Python && source_.is_any(i, {"import", "from"}) &&
                    starts_statement(source_, i)) {
        import_lines_->push_back(i);
      }
    }
  }
  return *import_lines_;
}

bool Editor::imports(int line, std::string_view name) const {
  if (source_.language() == Language::Cpp) {
    return source_.content(line + 2) == name.substr(1, name.size() - 2);
  }
  const std::string_view list = source_[Span{line + 1, source_.line_end(line)}];
  return source_[line] == "import" && std::ranges::any_of(split(list, ",;"), [&](std::string_view item) {
           return trim(item) == name ||
                  (trim(item).starts_with(std::string(name) + ".") && !item.contains(" as "));
         });
}

int Editor::anchor_for(int use) {
  const std::vector<int>& lines = import_lines();
  for (auto at = std::ranges::lower_bound(lines, use); at != lines.begin();) {
    const int line = *--at;
    const bool top_level =
        source_.parent(line) < 0 && (source_.language() == Language::Cpp || source_.token(line).branch == 0);
    if (top_level && source_.is_under_branch_of(use, line)) {
      return line;
    }
  }
  return -1;
}

bool Editor::is_available(const std::string& name, int use) {
  const std::map<int, int>& places = available_[name];
  for (int id = source_.token(use).branch; id >= 0; id = source_.branch(id).parent) {
    if (const auto place = places.find(id); place != places.end() && place->second <= use) {
      return true;
    }
  }
  return false;
}

void Editor::make_available(const std::string& name, int anchor, int from) {
  int& first = available_[name].try_emplace(source_.token(anchor).branch, from).first->second;
  first = std::min(first, from);
}

// After a header's guard, or after a module's docstring and __future__ imports.
std::size_t Editor::top_of_file() const {
  int first = 0;
  if (source_.language() == Language::Python) {
    while ((source_.is_string(first) && source_.is_end(first + 1)) ||
           source_.reads(first, {"from", "__future__"})) {
      first = source_.line_end(first) + 1;
    }
  } else if (to_lower(source_[0]) == "cmake_minimum_required") {
    first = source_.next(1);
  } else if (source_.reads(0, {"#", "pragma", "once"})) {
    first = 4;
  } else if (source_.reads(0, {"#", "ifndef", source_[2], "", "#", "define", source_[2], ""})) {
    first = 8;
  }
  if (first > 0) {
    return source_.next_line(source_.token(first - 1).begin);
  }
  // The first token may follow the end of a comment on its line.
  const std::size_t begin = source_.token(0).begin;
  const std::size_t line = source_.line_start(begin);
  return trim(std::string_view(source_.text()).substr(line, begin - line)).empty() ? line : begin;
}

void Editor::insert_lines(std::size_t offset, std::string text) {
  if (offset != source_.line_start(offset)) {
    text.insert(0, "\n");
  }
  splices_.push_back({offset, offset, with_line_ends(text, offset), true});
}

void Editor::need_import(const std::string& name, int use) {
  const bool cpp = source_.language() == Language::Cpp;
  const bool replaces_include = cpp && source_.reads(use, {"#", "include"});
  if (!available_.contains(name)) {
    for (const int line : import_lines()) {
      if (imports(line, name)) {
        make_available(name, line, line);
      }
    }
  }
  // A function runs after the module's last line, and a later include serves as well as the one it replaces.
  const bool may_come_later = replaces_include || (!cpp && source_.token(use).branch != 0);
  if (is_available(name, use) || (may_come_later && (available_[name].contains(0) ||
                                                     available_[name].contains(source_.token(use).branch)))) {
    return;
  }
  // Python's own modules go first; a library goes last, after whatever prepares its import.
  const bool goes_last = cpp || name.starts_with("torch") || name.starts_with("numpy");
  const int own_place = goes_last && !replaces_include ? anchor_for(use) : -1;
  const int anchor = replaces_include ? use : own_place;
  make_available(name, anchor, anchor);
  const std::string line = (cpp ? "#include " : "import ") + name + "\n";
  if (replaces_include) {
    insert_lines(source_.line_start(source_.token(use).begin), line);
  } else {
    insert_lines(
        anchor < 0 ? top_of_file() : source_.next_line(source_.token(source_.line_end(anchor)).begin), line);
  }
}

bool Editor::has_line(std::string_view line) const {
  return source_.text().contains(std::string(line) + "\n") ||
         source_.text().contains(std::string(line) + "\r\n");
}

void Editor::need_helper(const std::string& text, int use) {
  if (!available_.contains(text) && has_line(before(text, "\n"))) {
    make_available(text, -1, -1);
  }
  if (is_available(text, use)) {
    return;
  }
  const int anchor = anchor_for(use);
  make_available(text, anchor, anchor);
  const std::size_t offset =
      anchor < 0 ? top_of_file() : source_.next_line(source_.token(source_.line_end(anchor)).begin);
  const std::string gap = source_.language() == Language::Python ? "\n\n" : "\n";
  const std::string_view rest = std::string_view(source_.text()).substr(offset);
  const auto blank_lines = std::ranges::count(rest.substr(0, rest.find_first_not_of("\r\n")), '\n');
  insert_lines(offset, (offset == source_.line_start(0) ? "" : gap) + text +
                           gap.substr(std::min(gap.size(), static_cast<std::size_t>(blank_lines))));
}

std::vector<Splice> Editor::take_splices() {
  std::ranges::stable_sort(splices_, {}, [](const Splice& splice) {
    return std::tuple(splice.begin, !splice.supporting, splice.end != splice.begin);
  });
  std::vector<Splice> kept;
  for (Splice& splice : splices_) {
    if (kept.empty() || splice.begin >= kept.back().end) {
      kept.push_back(std::move(splice));
    } else if (splice.supporting) {
      splice.begin = splice.end = kept.back().end;
      kept.push_back(std::move(splice));
    }
  }
  splices_.clear();
  return kept;
}

}  // namespace gpubuild::patch
