#include "builder/inputs.h"

#include <algorithm>

#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "project/folder.h"
#include "syntax/lexer.h"

namespace gpubuild {
namespace {

constexpr std::size_t largest_input = std::size_t{1} << 30;
constexpr std::size_t largest_named_script = 256 << 10;
constexpr std::string_view between_names = " \t\r\n\"'<>()[]{}$:;,=/\\@|&#*?!`";

bool is_build_script(const std::string& name) {
  const std::optional<Language> language = language_of_file(name);
  return language == Language::Make || language == Language::CMake || to_lower(name).contains("makefile") ||
         ends_with_any(name, {".sh", ".bat", ".in", ".pyx", ".pxd"}) ||
         std::ranges::contains(Strings{"setup.py", "setup.cfg", "pyproject.toml", "gpubuild.json"}, name);
}

bool is_read_by_tools(const std::string& name) {
  return name.contains("FLAGS") || name.ends_with("INCLUDE_PATH") ||
         starts_with_any(name, {"CMAKE_", "NVCC_"}) ||
         std::ranges::contains(Strings{"CC", "CXX", "CPATH", "LIBRARY_PATH", "LD_RUN_PATH", "PKG_CONFIG_PATH",
                                       "INCLUDE", "LIB", "CL", "_CL_", "LINK", "_LINK_"},
                               name);
}

// These differ from one run or terminal to the next, and the toolchain's fingerprint covers what PATH finds.
bool is_incidental(const std::string& name) {
  return name.starts_with("GPUBUILD_") ||
         std::ranges::contains(Strings{"_", "PATH", "PWD", "OLDPWD", "SHLVL", "TERM", "TMPDIR", "MAX_JOBS",
                                       "CMAKE_BUILD_PARALLEL_LEVEL", "CUDA_VISIBLE_DEVICES"},
                               name);
}

// nvcc hands k.cu to the host compiler as tmpxft_1_2-6_k.compute_90.cudafe1.cpp.
std::string source_behind(std::string_view name) {
  if (!name.ends_with(".cudafe1.cpp")) {
    return std::string(name);
  }
  name = name.starts_with("tmpxft_") ? after(after(name, "-"), "_") : name;
  return std::string(before(before(name, ".cudafe1"), ".compute_")) + ".cu";
}

}  // namespace

std::string hash_of_file(const std::string& path) {
  return try_read(path, largest_input).transform(hash_of).value_or("");
}

Inputs::Inputs(const std::string& project) {
  Strings others;
  for (const std::string& file : project_files(project)) {
    const std::string name = file_name(file);
    if (language_of_file(name) == Language::Cpp || is_build_script(name)) {
      read(file, try_read(join_path(project, file), largest_input).value_or(""));
    } else {
      others.push_back(file);
    }
  }
  // Twice, since a Make.config that the Makefile names may name more.
  for (int round = 0; round < 2; ++round) {
    std::erase_if(others, [&](const std::string& file) {
      const std::string path = join_path(project, file);
      const bool is_named = is_included(file) || script_words_.contains(file_name(file));
      if (is_named && !try_read(path, 4096).value_or("").contains('\0') && file_size(path) > 0) {
        read(file, try_read(path, largest_input).value_or(""));
      }
      return is_named;
    });
  }
}

void Inputs::read(const std::string& file, std::string_view text) {
  const std::string name = file_name(file);
  hashes_[file] = hash_of(text);
  by_name_[name].push_back(file);
  if (language_of_file(name) != Language::Cpp && !is_included(file)) {
    for (const std::string_view word :
         split(text.substr(0, is_build_script(name) ? text.size() : largest_named_script), between_names)) {
      script_words_.emplace(word);
    }
    return;
  }
  for (std::size_t at = text.find("include"); at != std::string_view::npos; at = text.find("include", at + 1)) {
    const std::string_view line = before(text.substr(at, 512), "\n");
    const std::size_t open = line.find_first_of("\"<");
    if (open != std::string_view::npos && line.find_first_not_of("include_xt( \t") == open) {
      const std::string_view path = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
      includes_[file].push_back(*included_names_.insert(file_name(path)).first);
    }
  }
}

bool Inputs::is_source(const std::string& file) const {
  return ends_with_any(file, {".cu", ".c", ".cc", ".cpp", ".cxx"}) && !is_included(file);
}

bool Inputs::is_included(const std::string& file) const {
  return included_names_.contains(file_name(file));
}

std::string Inputs::bearing_variables(const Variables& environment) const {
  std::string text;
  for (const auto& [name, value] : environment) {
    if (!is_incidental(name) && (is_read_by_tools(name) || script_words_.contains(name))) {
      text.append(name).append("=").append(value).append("\n");
    }
  }
  return text;
}

std::set<std::string> Inputs::sources_of(std::string_view binary) const {
  constexpr std::size_t longest_name = 255;
  Strings pending;
  for (std::size_t dot = binary.find(".c"); dot != std::string_view::npos; dot = binary.find(".c", dot + 1)) {
    const std::string_view suffix = before(binary.substr(dot, 5), std::string_view("\0", 1));
    if (suffix == ".c" || suffix == ".cc" || suffix == ".cpp" || suffix == ".cxx" || suffix == ".cu") {
      std::string_view name = binary.substr(0, dot + suffix.size()).substr(dot - std::min(dot, longest_name));
      name.remove_prefix(name.find_last_of(std::string_view("\0/\\", 3)) + 1);
      pending.push_back(source_behind(name));
    }
  }
  std::set<std::string> sources;
  while (!pending.empty()) {
    const auto named = by_name_.find(pending.back());
    pending.pop_back();
    if (named != by_name_.end() && named->second.size() == 1 && sources.insert(named->second[0]).second) {
      if (const auto found = includes_.find(named->second[0]); found != includes_.end()) {
        append(pending, found->second);
      }
    }
  }
  return sources;
}

}  // namespace gpubuild
