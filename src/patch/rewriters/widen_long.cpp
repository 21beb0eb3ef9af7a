#include <algorithm>
#include <set>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/structure.h"

// On Linux `long` is int64_t, so changing every `long` of a file keeps what it meant there. What must not
// happen is that one file changes and another that shares a signature with it does not.
namespace gpubuild::patch {
namespace {

using Names = std::set<std::string, std::less<>>;
using Files = std::set<const TreeFile*>;

struct Signatures {
  const TreeFile* file;
  Names declared;   // functions and types that have a long
  Names by_layout;  // those of them whose users depend on its size: through a pointer, a member or an alias
  Names mentioned;
};

void note_long(const Source& source, int word, Signatures& found) {
  const int first = statement_start(source, source[source.parent(word)] == "(" ? source.parent(word) : word);
  int name = source[source.parent(word)] == "(" ? source.parent(word) - 1 : word + 1;
  bool by_layout = source.is_any(word + 1, {"*", "&", ">", ","}) || source.is_any(word + 2, {"*", "&", "["});
  if (source.is_any(first, {"typedef", "using"})) {
    name = source[first] == "using" ? first + 1 : name;
    while (source[first] == "typedef" && !source.is_any(name + 1, {";", ""})) {
      ++name;
    }
    by_layout = true;
  } else if (source[first] != "extern" && source[source.parent(word)] == "{" &&
             !is_at_namespace_scope(source, word)) {
    name = statement_start(source, source.parent(word)) + 1;
    by_layout = true;
  }
  while (source.is_any(name, {"*", "&", "int"})) {
    ++name;
  }
  if (source.is_word(name)) {
    found.declared.emplace(source[name]);
    if (by_layout) {
      found.by_layout.emplace(source[name]);
    }
  }
}

Signatures signatures_of(const TreeFile& file, const Source& source) {
  Signatures found{&file};
  for (int i = 0; i < source.size(); ++i) {
    if (source.is_word(i) && !is_qualified(source, i) && !found.mentioned.contains(source[i])) {
      found.mentioned.emplace(source[i]);
    }
    if (is_plain_long(source, i) && source.token(i).place == TokenPlace::Code &&
        (function_body(source, i) < 0 || source[i - 1] == "extern")) {
      note_long(source, i, found);
    }
  }
  return found;
}

bool share(const Names& few, const Names& many) {
  return std::ranges::any_of(few, [&](const std::string& name) { return many.contains(name); });
}

// The files with a tensor accessor, and all that are tied to them.
Files files_to_widen(const Job& job) {
  std::vector<Signatures> reached;
  std::vector<const TreeFile*> others;
  for (const TreeFile& file : job.tree.files()) {
    if (std::ranges::any_of(job.step.conditions, [&](const Condition& c) {
          return c.wanted && job.tree.file_has(file, c.search);
        })) {
      reached.push_back(signatures_of(file, job.tree.load(file)));
    } else if (file.language == Language::Cpp && Keywords::is_met(job.step.requirement, file.keywords)) {
      others.push_back(&file);
    }
  }
  std::vector<Signatures> rest;
  for (const TreeFile* file : reached.empty() ? std::vector<const TreeFile*>() : others) {
    rest.push_back(signatures_of(*file, job.tree.load(*file)));
  }
  Files files;
  while (!reached.empty()) {
    const Signatures next = std::move(reached.back());
    reached.pop_back();
    files.insert(next.file);
    const auto tied = std::ranges::partition(rest, [&](const Signatures& other) {
      return !share(next.declared, other.declared) && !share(other.by_layout, next.mentioned) &&
             !share(next.by_layout, other.mentioned);
    });
    reached.insert(reached.end(), std::make_move_iterator(tied.begin()), std::make_move_iterator(tied.end()));
    rest.erase(tied.begin(), tied.end());
  }
  return files;
}

// There, `long` was written for its 32 bits.
bool is_only_for_windows(const Source& source, int index) {
  for (int id = source.token(index).branch; id > 0; id = source.branch(id).parent) {
    const int opener = source.branch(id).opener;
    const std::string_view test = source[Span{opener, source.line_end(opener)}];
    if ((test.contains("_WIN") || test.contains("_MSC_VER")) && !test.contains("||") && !test.contains('!') &&
        !test.contains("ndef")) {
      return true;
    }
  }
  return false;
}

// Whether another function of that name takes a 64-bit integer in the same place, as int64_t would then be.
bool has_wide_overload(const Source& source, int word) {
  if (source.reads(word - 1, {"<", "long", ">"}) && source.is_any(word - 3, {"struct", "class"})) {
    return std::ranges::any_of(source.places_of(source[word - 2]),
                               [&](int name) { return source.reads(name + 1, {"<", "long", "long"}); });
  }
  const int open = source.parent(word);
  if (source[open] != "(" || !source.is_word(open - 1) || function_body(source, word) >= 0) {
    return false;
  }
  return std::ranges::any_of(source.places_of(source[open - 1]), [&](int name) {
    const int same_place = name + 1 + word - open;
    return name != open - 1 && function_body(source, name) < 0 && source[name + 1] == "(" &&
           source.parent(same_place) == name + 1 && source.reads(same_place, {"long", "long"});
  });
}

// As in `1L << 40`, where the suffix is there to give the result 64 bits.
bool is_widening_literal(const Source& source, int index) {
  const std::string text = to_lower(source[index]);
  return source.token(index).kind == TokenKind::Number &&
         source.token(index).place != TokenPlace::Directive && text.ends_with('l') &&
         !ends_with_any(text, {"ll", "ul"}) && !text.contains('.') && source.is_any(index + 1, {"<<", "*"});
}

}  // namespace

void widen_long(Job& job) {
  if (!job.tree.remembered<Files>(&job.step, nullptr, [&] { return files_to_widen(job); })
           .contains(&job.file)) {
    return;
  }
  const Source& source = job.source;
  for (int i = 0; i < source.size(); ++i) {
    if (is_plain_long(source, i) && source.token(i).place != TokenPlace::Directive &&
        !is_only_for_windows(source, i) && !has_wide_overload(source, i)) {
      job.editor.replace({i, source[i + 1] == "int" ? i + 2 : i + 1}, "int64_t");
      job.support(i);
    } else if (is_widening_literal(source, i) && !is_only_for_windows(source, i)) {
      job.editor.insert_after(i, source[i].substr(source[i].size() - 1));
    }
  }
}

}  // namespace gpubuild::patch
