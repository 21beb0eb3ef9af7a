#include "project/builds.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/path.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

BuildSystem system_of(const std::string& file) {
  const std::string name = file_name(file);
  if (name == "setup.py") {
    return BuildSystem::Setuptools;
  }
  if (name == "CMakeLists.txt") {
    return BuildSystem::CMake;
  }
  return name == "Makefile" || name == "makefile" || name == "GNUmakefile" ? BuildSystem::Make
                                                                           : BuildSystem::None;
}

bool has_any_word(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return has_word(text, word); });
}

// Tests, samples and bundled libraries have builds of their own, which the project works without.
bool is_auxiliary(std::string_view prefix) {
  static const Strings names{"test",     "tests",    "example",   "examples",     "sample",      "samples",
                             "doc",      "docs",     "benchmark", "benchmarks",   "third_party", "thirdparty",
                             "3rdparty", "external", "extern",    "dependencies", "build"};
  return std::ranges::any_of(
      split(prefix, "/"), [](std::string_view part) { return std::ranges::contains(names, to_lower(part)); });
}

bool compiles(const ProjectBuild& build, const std::string& script) {
  switch (build.system) {
    case BuildSystem::Setuptools:
      return has_word(script, "CUDAExtension") || (has_any_word(script, {"ext_modules", "skbuild"}) &&
                                                   (build.has_cuda_sources || build.prefix().empty()));
    case BuildSystem::CMake:
      return build.has_cuda_sources &&
             (build.prefix().empty() ||
              has_any_word(to_lower(script), {"project", "cmake_minimum_required"}));
    default:
      return build.has_cuda_sources && (to_lower(script).contains("nvcc") || script.contains(".cu") ||
                                        script.contains("\ninclude ") || script.starts_with("include "));
  }
}

// In the order of preference: by depth, and within a folder by system.
std::vector<ProjectBuild> candidates(const Strings& files) {
  std::set<std::string_view> cuda_folders;
  std::vector<ProjectBuild> all;
  for (const std::string& file : files) {
    if (const BuildSystem system = system_of(file); system != BuildSystem::None) {
      all.push_back({system, file});
    } else if (to_lower(file).ends_with(".cu")) {
      for (std::size_t end = 0; end != std::string::npos; end = file.find('/', end + 1)) {
        cuda_folders.insert(std::string_view(file).substr(0, end == 0 ? 0 : end + 1));
      }
    }
  }
  for (ProjectBuild& build : all) {
    build.has_cuda_sources = cuda_folders.contains(build.prefix());
  }
  std::ranges::stable_sort(all, {}, [](const ProjectBuild& build) {
    return std::pair(std::ranges::count(build.script, '/'), build.system);
  });
  return all;
}

// CMake and Make reach into subfolders. A setup.py does not reach another.
bool is_covered(const ProjectBuild& build, const ProjectBuild& by) {
  const bool both_python = build.system == BuildSystem::Setuptools && by.system == BuildSystem::Setuptools;
  return build.script.starts_with(by.prefix()) && !both_python;
}

bool compiles_on_import(std::string_view script) {
  for (std::string_view rest = after(script, "cpp_extension"); !rest.empty();
       rest = after(rest, "cpp_extension")) {
    const bool lists = rest.starts_with(" import (");
    if (rest.starts_with(".load") ||
        (rest.starts_with(" import ") &&
         has_any_word(before(rest.substr(0, 400), lists ? ")" : "\n"), {"load", "load_inline"}))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_char(text[at - 1])) && (end == text.size() || !is_word_char(text[end]))) {
      return true;
    }
  }
  return false;
}

std::string read_script(const std::string& path) {
  const std::string text = try_read(path, 1 << 20).value_or("");
  std::string code;
  for (const std::string_view line :
       lines_of(std::string_view(text).substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0))) {
    code.append(before(line, "#")).push_back('\n');
  }
  return code;
}

Strings files_compiling_on_import(const std::string& folder, const Strings& files) {
  Strings found;
  for (const std::string& file : files) {
    if (file.ends_with(".py") && file_name(file) != "setup.py" &&
        compiles_on_import(read_script(join_path(folder, file)))) {
      found.push_back(file);
    }
  }
  return found;
}

std::vector<ProjectBuild> find_builds(const std::string& folder, const Strings& files) {
  const std::vector<ProjectBuild> all = candidates(files);
  std::vector<ProjectBuild> builds;
  for (const bool auxiliary : {false, true}) {
    for (const ProjectBuild& build : all) {
      if (is_auxiliary(build.prefix()) == auxiliary &&
          std::ranges::none_of(builds, [&](const ProjectBuild& other) { return is_covered(build, other); }) &&
          compiles(build, read_script(join_path(folder, build.script)))) {
        builds.push_back(build);
      }
    }
    if (!builds.empty()) {
      break;
    }
  }
  // Beside Python extensions, a CMake or Make build in a subfolder is for another framework or a demo.
  const auto is_python = [](const ProjectBuild& build) { return build.system == BuildSystem::Setuptools; };
  const bool is_native_at_top = !builds.empty() && builds[0].prefix().empty() && !is_python(builds[0]);
  if (!is_native_at_top &&
      (std::ranges::any_of(builds, is_python) || !files_compiling_on_import(folder, files).empty())) {
    std::erase_if(builds, std::not_fn(is_python));
  } else if (builds.empty() && !all.empty() && all[0].prefix().empty()) {
    builds.push_back(all[0]);
  }
  return builds;
}

}  // namespace gpubuild
