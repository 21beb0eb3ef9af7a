#include "builder/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/lists.h"
#include "base/path.h"
#include "builder/products.h"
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

Inputs::Inputs(const std::string& project, std::string_view options) : project_(project) {
  read_script(join_path(project, "options"), options);
  Strings others;
  for (const std::string& file : project_files(project)) {
    const std::string name = file_name(file);
    if (language_of_file(name) == Language::Cpp || is_build_script(name)) {
      read(file);
    } else {
      others.push_back(file);
    }
  }
  // Again, since a Make.config or a generator that the Makefile names may name more.
  for (int round = 0; round < 3; ++round) {
    std::erase_if(others, [&](const std::string& file) {
      const std::string path = join_path(project, file);
      const bool is_named = is_included(file) || script_words_.contains(file_name(file));
      if (is_named && !is_compilers_output(path) && file_size(path) > 0 &&
          file_size(path) < default_read_limit) {
        read(file);
      }
      return is_named;
    });
  }
  // A script may put the revision into the program.
  if (script_words_.contains("git")) {
    hashes_[".git/logs/HEAD"] = hash_of_file(join_path(project, ".git/logs/HEAD"));
  }
  follow_outside();
}

// The toolchain's fingerprint stands for what is installed.
void Inputs::note_outside(const std::string& path) {
  constexpr std::size_t most_folders = 64;
  const std::string whole = absolute_path(path);
  if (is_within(whole, project_) || whole == parent_of(whole) || whole.contains("/site-packages/") ||
      starts_with_any(whole, {"/usr/bin", "/usr/include", "/usr/lib", "/usr/local/cuda", "/opt/cuda",
                              "/opt/nvidia", "/bin", "/dev", "/etc", "/proc", "/sys"})) {
    return;
  }
  if (is_file(whole) && (whole.ends_with(".a") || !try_read(whole, 4096).value_or("").contains('\0'))) {
    unread_.push_back(whole);
  } else if (is_folder(whole) && outside_folders_.size() < most_folders) {
    add_once(outside_folders_, whole);
  }
}

void Inputs::follow_outside() {
  for (std::size_t known = 0; known != hashes_.size() + outside_folders_.size();) {
    known = hashes_.size() + outside_folders_.size();
    for (const std::string& folder : Strings(outside_folders_)) {
      for (const std::string& path : looked_up_) {
        note_outside(folder + "/" + path);
      }
    }
    for (const std::string& file : std::exchange(unread_, {})) {
      if (!hashes_.contains(file)) {
        read(file);
      }
    }
  }
}

void Inputs::read_script(const std::string& file, std::string_view text) {
  for (const std::string_view line : lines_of(text)) {
    // setup.py imports the package that it builds.
    const bool imports = !file.ends_with("setup.py") && starts_with_any(trim(line), {"import ", "from "});
    const bool probes = line.contains("$(shell") || starts_with_any(trim(line), {"if ", "try_compile"});
    for (const std::string_view word : split(line, between_names)) {
      script_words_.emplace(word);
      if (imports) {
        script_words_.insert(std::string(word) + ".py");
      }
      if (probes) {
        probed_words_.emplace(word);
      }
    }
    for (std::string_view word : split(line, " \t\"'()[]{}$:;,=|&<>")) {
      word.remove_prefix(starts_with_any(word, {"-I", "-L"}) ? 2 : 0);
      if (word.starts_with("-l")) {
        looked_up_.insert(fmt::format("lib{}.a", word.substr(2)));
      } else if (starts_with_any(word, {"..", "/.."})) {
        const std::string path = absolute_path(parent_of(file) + "/" + std::string(word));
        note_outside(path);
        for (const std::string& folder : {path, parent_of(path)}) {
          if (!is_within(folder, project_) && is_folder(folder)) {
            add_once(neighbours_, folder);
          }
        }
      } else if (word.starts_with('/') && word.size() > 1) {
        note_outside(std::string(word));
        looked_up_.emplace(word.substr(1));  // it may follow a variable
      }
    }
  }
}

void Inputs::read(const std::string& file) {
  const std::string name = file_name(file);
  const std::string location = is_absolute(file) ? file : join_path(project_, file);
  const std::string bytes = try_read(location, largest_input).value_or("");
  const std::string_view text = bytes.substr(0, 4096).contains('\0') ? std::string_view() : bytes;
  hashes_[file] = hash_of(bytes);
  by_name_[name].push_back(file);
  if (language_of_file(name) != Language::Cpp && !is_included(file)) {
    read_script(location, text.substr(0, is_build_script(name) ? text.size() : largest_named_script));
    return;
  }
  for (std::size_t at = text.find("include"); at != std::string_view::npos;
       at = text.find("include", at + 1)) {
    const std::string_view line = before(text.substr(at, 512), "\n");
    const std::size_t open = line.find_first_of("\"<");
    if (open != std::string_view::npos && line.find_first_not_of("include_xt( \t") == open) {
      const std::string_view path = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
      looked_up_.emplace(path);
      if (path.starts_with("..")) {
        note_outside(join_path(parent_of(location), path));
      }
      included_names_.insert(file_name(path));
      includes_[file].emplace_back(path);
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

std::optional<std::string> Inputs::only_file_at(const std::string& path, const std::string& includer) const {
  const auto named = by_name_.find(file_name(path));
  Strings files = named == by_name_.end() ? Strings() : named->second;
  std::string beside = includer.substr(0, includer.rfind('/') + 1) + path;
  if (!includer.empty() && std::ranges::contains(files, beside)) {
    return beside;
  }
  if (files.size() > 1) {
    std::erase_if(files, [&](const std::string& file) { return !("/" + file).ends_with("/" + path); });
  }
  return files.size() == 1 ? std::optional(files[0]) : std::nullopt;
}

std::set<std::string> Inputs::sources_of(std::string_view binary) const {
  constexpr std::size_t longest_name = 255;
  std::vector<std::pair<std::string, std::string>> pending;  // each with its includer
  for (std::size_t dot = binary.find(".c"); dot != std::string_view::npos; dot = binary.find(".c", dot + 1)) {
    const std::string_view suffix = before(binary.substr(dot, 5), std::string_view("\0", 1));
    if (suffix == ".c" || suffix == ".cc" || suffix == ".cpp" || suffix == ".cxx" || suffix == ".cu") {
      std::string_view name = binary.substr(0, dot + suffix.size()).substr(dot - std::min(dot, longest_name));
      name.remove_prefix(name.find_last_of(std::string_view("\0/\\", 3)) + 1);
      pending.emplace_back(source_behind(name), "");
    }
  }
  std::set<std::string> sources;
  while (!pending.empty()) {
    const std::optional<std::string> file = only_file_at(pending.back().first, pending.back().second);
    pending.pop_back();
    if (file && sources.insert(*file).second && includes_.contains(*file)) {
      for (const std::string& path : includes_.at(*file)) {
        pending.emplace_back(path, *file);
      }
    }
  }
  return sources;
}

}  // namespace gpubuild
