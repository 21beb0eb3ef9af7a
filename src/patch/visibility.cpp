#include "patch/visibility.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/path.h"
#include "platform/files.h"
#include "project/folder.h"

namespace gpubuild::patch {
namespace {

bool has_source_suffix(std::string_view name) {
  return ends_with_any(name, {".cu", ".c", ".cc", ".cpp", ".cxx"});
}

bool may_be_script(const std::string& name) {
  const std::optional<Language> language = language_of_file(name);
  return language
             ? language != Language::Cpp
             : contains_any(to_lower(name), {"make", "build", "sconstruct"}) ||
                   ends_with_any(name, {".sh", ".bat", ".ps1", ".am", ".in", ".inc", ".toml", ".vcxproj"});
}

struct NamedSources {
  std::set<std::string, std::less<>> stems;
  std::set<std::string> folders;  // of the scripts that name a source
  bool are_all_spelt_out = true;
};

void note_script(const std::string& path, std::string_view text, const std::set<std::string>& sources,
                 NamedSources& named) {
  if (path.ends_with(".py") && !contains_any(text, {".cu", ".cpp", "Extension"})) {
    return;
  }
  named.are_all_spelt_out &= !contains_any(to_lower(text), {"glob", "wildcard", "listdir", "walk", "iterdir",
                                                            "find ", "aux_source", "$(shell ls"});
  for (const std::string_view word : split(text, " \t\r\n\"'()[]{}<>:;,=/\\")) {
    named.stems.emplace(before(word, "."));
    if (has_source_suffix(word)) {
      named.are_all_spelt_out &= word.starts_with("%.") || sources.contains(std::string(word));
      named.folders.insert(path.substr(0, path.rfind('/') + 1));
    }
  }
}

NamedSources named_sources(const Tree& tree) {
  const Strings files = project_files(tree.folder());
  std::set<std::string> sources;
  std::ranges::transform(files, std::inserter(sources, sources.end()), file_name);
  NamedSources named;
  for (const std::string& file : files) {
    if (named.are_all_spelt_out && may_be_script(file_name(file))) {
      note_script(file, try_read(join_path(tree.folder(), file)).value_or(""), sources, named);
    }
  }
  for (const TreeFile& file : tree.files()) {
    const bool matters = named.are_all_spelt_out && !named.folders.empty() && file.language == Language::Cpp;
    const std::string text = matters ? tree.read(file) : "";
    // In an #include, or in a string that is compiled as the program runs.
    for (const std::string_view piece : split(text, "\"<>/")) {
      if (has_source_suffix(piece) && std::ranges::none_of(piece, is_space)) {
        named.stems.emplace(before(piece, "."));
      }
    }
  }
  return named;
}

struct Definitions {
  std::multimap<std::string, const TreeFile*, std::less<>> by_macro;
  std::set<std::string, std::less<>> forced;  // the words of the scripts that hold -include
};

Definitions definitions_in(const Tree& tree) {
  Definitions found;
  for (const TreeFile& file : tree.files()) {
    if (file.language == Language::Python && file_name(file.path) != "setup.py") {
      continue;
    }
    const std::string text = tree.read(file);
    for (std::string_view rest = after(text, "#define "); !rest.empty(); rest = after(rest, "#define ")) {
      found.by_macro.emplace(std::string(rest.begin(), std::ranges::find_if_not(rest, is_word_char)), &file);
    }
    const bool forces =
        file.language != Language::Cpp && contains_any(text, {"-include", "precompile_headers"});
    for (const std::string_view word : split(forces ? text : std::string_view(), " \t\r\n\"'(),=/")) {
      found.forced.emplace(word);
    }
  }
  return found;
}

}  // namespace

bool is_defined_out_of_sight(std::string_view macro, const TreeFile& file, const Tree& tree) {
  const auto& found =
      tree.remembered<Definitions>(&tree.files(), &tree, [&] { return definitions_in(tree); });
  const auto [first, last] = found.by_macro.equal_range(macro);
  return std::any_of(first, last, [&](const auto& entry) {
    return entry.second != &file &&
           (!has_source_suffix(file.path) || found.forced.contains(file_name(entry.second->path)));
  });
}

bool is_surely_unbuilt(const TreeFile& file, const Tree& tree) {
  if (!has_source_suffix(file.path)) {
    return false;
  }
  const auto& named =
      tree.remembered<NamedSources>(&tree, &tree.files(), [&] { return named_sources(tree); });
  return named.are_all_spelt_out && !named.stems.contains(before(file_name(file.path), ".")) &&
         std::ranges::any_of(named.folders,
                             [&](const std::string& folder) { return file.path.starts_with(folder); });
}

}  // namespace gpubuild::patch
