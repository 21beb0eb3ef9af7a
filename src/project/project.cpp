#include "project/project.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "project/folder.h"
#include "project/profiles.h"

namespace gpubuild {
namespace {

const BuildSystem* system_of(const std::string& file) {
  static const std::vector<const BuildSystem*> systems{
#define GPUBUILD_SYSTEM(name) &name##_system(),
#include "build_systems.inc"
#undef GPUBUILD_SYSTEM
  };
  const std::string name = file_name(file);
  const auto found = std::ranges::find_if(
      systems, [&](const BuildSystem* system) { return std::ranges::contains(system->scripts, name); });
  return found == systems.end() ? nullptr : *found;
}

bool has_suffix(std::string_view name, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(
      suffixes, [lower = to_lower(name)](std::string_view suffix) { return lower.ends_with(suffix); });
}

// Tests, samples and bundled libraries have builds of their own, which the project works without.
bool is_auxiliary(std::string_view prefix) {
  static const Strings names{"test",     "tests",    "example",   "examples",     "sample",      "samples",
                             "doc",      "docs",     "benchmark", "benchmarks",   "third_party", "thirdparty",
                             "3rdparty", "external", "extern",    "dependencies", "build"};
  return std::ranges::any_of(
      split(prefix, "/"), [](std::string_view part) { return std::ranges::contains(names, to_lower(part)); });
}

// In the order of preference: by depth, and within a folder by rank.
std::vector<ProjectBuild> candidates(const Strings& files) {
  std::set<std::string_view> cuda_folders;
  std::vector<ProjectBuild> all;
  for (const std::string& file : files) {
    if (const BuildSystem* system = system_of(file)) {
      all.push_back({system, file});
    } else if (has_suffix(file, {".cu"})) {
      for (std::size_t end = 0; end != std::string::npos; end = file.find('/', end + 1)) {
        cuda_folders.insert(std::string_view(file).substr(0, end == 0 ? 0 : end + 1));
      }
    }
  }
  for (ProjectBuild& build : all) {
    build.has_cuda_sources = cuda_folders.contains(build.prefix());
  }
  std::ranges::stable_sort(all, {}, [](const ProjectBuild& build) {
    return std::pair(std::ranges::count(build.script, '/'), build.system->rank);
  });
  return all;
}

// CMake and Make reach into subfolders. A setup.py does not reach another.
bool is_covered(const ProjectBuild& build, const ProjectBuild& by) {
  return build.script.starts_with(by.prefix()) && !(build.is_python() && by.is_python());
}

// `cpp_extension.load(`, or `cpp_extension import load`.
bool calls_torchs_loader(const Script::Statement& statement) {
  const auto module = std::ranges::find(statement.words, "cpp_extension");
  const std::ranges::subrange rest(module, statement.words.end());
  const auto is_loader = [](const std::string& word) { return word == "load" || word == "load_inline"; };
  return rest.size() > 2 && (rest[1] == "import" ? std::ranges::any_of(rest, is_loader) : is_loader(rest[2]));
}

// Reads each Python file once. Returns whether any of them compiles against PyTorch.
bool read_python_files(Project& project) {
  bool uses_torch = false;
  for (const std::string& file : project.files) {
    std::string text = has_suffix(file, {".py"}) ? try_read(project.path(file), 1 << 20).value_or("") : "";
    if (!text.contains("cpp_extension") && !text.contains("torch.utils.ffi")) {
      continue;
    }
    const Script script(std::move(text), Language::Python);
    uses_torch |= script.has_word("cpp_extension") || script.has_word("ffi");
    if (system_of(file) == nullptr && std::ranges::any_of(script.statements(), calls_torchs_loader)) {
      project.compiling_on_import.push_back(file);
    }
  }
  return uses_torch;
}

// The builds that together compile the project's CUDA code, shallowest first.
std::vector<ProjectBuild> find_builds(const Project& project, const std::vector<ProjectBuild>& all) {
  std::vector<ProjectBuild> builds;
  for (const bool auxiliary : {false, true}) {
    for (const ProjectBuild& build : all) {
      if (is_auxiliary(build.prefix()) == auxiliary &&
          std::ranges::none_of(builds, [&](const ProjectBuild& other) { return is_covered(build, other); }) &&
          build.system->compiles_cuda(build, project.script_of(build))) {
        builds.push_back(build);
      }
    }
    if (!builds.empty()) {
      break;
    }
  }
  return builds;
}

bool includes_torch(const Project& project, const std::string& file) {
  const std::string text = has_suffix(file, {".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp"})
                               ? try_read(project.path(file), 1 << 20).value_or("")
                               : "";
  return text.contains("<torch/") || text.contains("<ATen/") || text.contains("<THC/");
}

}  // namespace

std::string Project::path(std::string_view file) const {
  return join_path(folder, file);
}

Script Project::script_of(const ProjectBuild& build) const {
  return Script::read(path(build.script), build.system->language);
}

Requirements Project::requirements_of(const ProjectBuild& build) const {
  return build.system->requirements == nullptr ? Requirements()
                                               : build.system->requirements(script_of(build));
}

Script Project::scripts_under(const ProjectBuild& build) const {
  const Language language = build.system->language;
  Script all("", language);
  Strings others;
  for (const std::string& file : files) {
    const std::string name = to_lower(file_name(file));
    if (file.starts_with(build.prefix()) &&
        (name.contains("makefile") ? Language::Make : language_of_file(name)) == language) {
      all.include(Script::read(path(file), language));
    } else if (language == Language::Make) {
      others.push_back(file);
    }
  }
  // Make includes files of any name.
  std::set<std::string> included;
  for (const char* command : {"include", "-include", "sinclude"}) {
    for (const Script::Statement& statement : all.commands(command)) {
      std::ranges::transform(statement.words, std::inserter(included, included.end()), file_name);
    }
  }
  for (const std::string& file : others) {
    if (included.contains(file_name(file))) {
      all.include(Script::read(path(file), language));
    }
  }
  return all;
}

Strings Project::separate_projects() const {
  const auto is_root = [&](const std::string& prefix) {
    return std::ranges::any_of(list_folder(path(prefix)), [](const FolderEntry& entry) {
      return entry.name == ".git" ||
             starts_with_any(to_lower(entry.name), {"license", "licence", "readme", "copying"});
    });
  };
  std::set<std::string> roots;
  for (const ProjectBuild& build : candidates(files)) {
    const std::string prefix = build.prefix();
    if (prefix.empty()) {
      return {};
    }
    std::size_t end = prefix.find('/');
    while (end != std::string::npos && !is_root(prefix.substr(0, end))) {
      end = prefix.find('/', end + 1);
    }
    if (end != std::string::npos) {
      roots.insert(prefix.substr(0, end));
    }
  }
  return is_root("") ? Strings() : Strings(roots.begin(), roots.end());
}

Strings Project::shell_scripts_calling_nvcc() const {
  Strings found;
  std::ranges::copy_if(files, std::back_inserter(found), [&](const std::string& file) {
    return has_suffix(file, {".sh"}) && Script::read(path(file), Language::Shell).mentions_any_case("nvcc");
  });
  return found;
}

Project scan_project(const std::string& folder, const std::string& profile) {
  Project project{.profile = profile.empty() ? Profile() : load_profile(profile)};
  if (folder.empty()) {
    return project;
  }
  if (!is_folder(folder)) {
    throw Error(folder + (kind_of(folder) == FileKind::Missing ? " does not exist" : " is not a folder"));
  }
  project.folder = real_path(folder);
  if (profile.empty()) {
    project.profile = recognize_profile(project.folder);
  }
  project.files = project_files(project.folder);
  project.has_cuda_sources =
      std::ranges::any_of(project.files, [](const std::string& file) { return has_suffix(file, {".cu"}); });

  const std::vector<ProjectBuild> all = candidates(project.files);
  std::vector<ProjectBuild>& builds = project.builds = find_builds(project, all);
  const bool is_native_at_top = !builds.empty() && builds[0].prefix().empty() && !builds[0].is_python();
  const bool python_uses_torch = !is_native_at_top && read_python_files(project);
  // Beside Python extensions, a CMake or Make build in a subfolder is for another framework or a demo.
  if (!is_native_at_top &&
      (std::ranges::any_of(builds, &ProjectBuild::is_python) || !project.compiling_on_import.empty())) {
    std::erase_if(builds, std::not_fn(&ProjectBuild::is_python));
  } else if (builds.empty() && !all.empty() && all[0].prefix().empty()) {
    builds.push_back(all[0]);
  }

  // Importing torch is not enough: only what is compiled against it limits the toolchain. A native project's
  // optional PyTorch binding is a build of its own.
  const bool is_native = !builds.empty() && !project.is_python();
  const auto links_torch = [&](const ProjectBuild& build) {
    return build.system->links_torch != nullptr && build.system->links_torch(project.script_of(build));
  };
  const bool uses_torch =
      !project.profile.torch.empty() || std::ranges::any_of(is_native ? builds : all, links_torch) ||
      (!is_native &&
       (python_uses_torch ||
        std::ranges::any_of(project.files, std::bind_front(includes_torch, std::cref(project)))));
  project.torch = uses_torch ? TorchUse::Required : TorchUse::Unused;
  return project;
}

}  // namespace gpubuild
