#include <fmt/format.h>

#include "base/embedded.h"
#include "base/json.h"
#include "base/lists.h"
#include "base/path.h"
#include "doctor/checks/checks.h"
#include "platform/files.h"
#include "resolve/remedies.h"

namespace gpubuild {
namespace {

struct KnownLibrary {
  std::string name;
  std::string package;  // as find_package names it
  std::string header;
  std::string under;  // a subfolder of include/ that may hold the header
  std::string apt;
  std::string conda;
};

struct KnownLibraries {
  std::vector<KnownLibrary> libraries;
  std::map<std::string, std::string> python_modules;  // to their packages
};

void fields(Fields& f, KnownLibrary& library) {
  f("name", library.name);
  f("package", library.package);
  f("header", library.header);
  f("under", library.under);
  f("apt", library.apt);
  f("conda", library.conda);
}

void fields(Fields& f, KnownLibraries& known) {
  f("libraries", known.libraries);
  f("python_modules", known.python_modules);
}

// What is asked for, to the first place that asks.
using Requests = std::map<std::string, std::string>;

// Only outside every #if, an include guard aside.
void read_includes(const std::string& file, std::string_view text, Requests& headers) {
  int depth = 0;
  int number = 0;
  bool is_first = true;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    const std::string_view directive = trim(line).starts_with('#') ? trim(after(line, "#")) : "";
    if (directive.starts_with("if")) {
      depth += is_first && directive.starts_with("ifndef") && file_name(file).contains(".h") ? 0 : 1;
    } else if (directive.starts_with("endif")) {
      depth = std::max(depth - 1, 0);
    } else if (const auto words = split(directive, " \t<>\"");
               depth == 0 && words.size() > 1 && words[0] == "include") {
      headers.emplace(words[1], fmt::format("{}:{}", file, number));
    }
    is_first &= directive.empty();
  }
}

// Sources that a setup.py compiles cannot be told from others, so only those in a folder with CUDA code
// count.
void read_extension_includes(const Project& project, Requests& headers) {
  const Strings& files = project.files;
  Strings folders;
  for (const std::string& file : files) {
    const auto holds = [&](const ProjectBuild& build) { return file.starts_with(build.prefix()); };
    if (file.ends_with(".cu") && !file.contains("test") && std::ranges::any_of(project.builds, holds)) {
      add_once(folders, parent_of(file));
    }
  }
  for (const std::string& file : files) {
    const bool is_source = file.ends_with(".cu") || file.ends_with(".cuh") || file.ends_with(".cpp") ||
                           file.ends_with(".h") || file.ends_with(".hpp");
    if (is_source && std::ranges::contains(folders, parent_of(file))) {
      read_includes(file, try_read(join_path(project.folder, file), 1 << 16).value_or(""), headers);
    }
  }
}

Strings include_folders(const Inventory& inventory, const Variables& environment) {
  Strings prefixes{"/usr", "/usr/local"};
  for (const char* variable : {"CMAKE_PREFIX_PATH", "CONDA_PREFIX"}) {
    append(prefixes, environment.list(variable));
  }
  if (inventory.python) {
    prefixes.push_back(inventory.python->prefix);
  }
  Strings folders = find_paths("/usr/include", "*-linux-gnu");
  for (const std::string& prefix : prefixes) {
    append(folders, {join_path(prefix, "include"), join_path(prefix, "Library/include")});
  }
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "INCLUDE", "CMAKE_INCLUDE_PATH"}) {
    append(folders, environment.list(variable));
  }
  return folders;
}

bool is_available(const KnownLibrary& library, const Strings& files, const Strings& folders,
                  const Variables& environment) {
  const auto is_named = [&](const std::string& name) {
    return environment.has(name + "_DIR") || environment.has(name + "_ROOT");
  };
  return is_named(library.package) || is_named(to_upper(library.package)) ||
         std::ranges::any_of(
             files, [&](const std::string& file) { return ("/" + file).ends_with("/" + library.header); }) ||
         std::ranges::any_of(folders, [&](const std::string& folder) {
           return is_file(join_path(folder, library.header)) ||
                  is_file(join_path(join_path(folder, library.under), library.header));
         });
}

// "Eigen/Dense" asks for the library of "Eigen/Core"; GL/ and google/ hold several libraries.
std::string place_asking_for(const KnownLibrary& library, const Requests& packages, const Requests& headers) {
  if (const auto package = packages.find(to_lower(library.package)); package != packages.end()) {
    return package->second;
  }
  const std::string folder = library.header.substr(0, library.header.find('/') + 1);
  const std::string start =
      folder.empty() || folder == "GL/" || folder == "google/" ? library.header : folder;
  const auto header = headers.lower_bound(start);
  return header != headers.end() && header->first.starts_with(start) ? header->second : "";
}

std::string advice_for(const KnownLibrary& library, const Inventory& inventory,
                       const Variables& environment) {
  const bool uses_apt = !library.apt.empty() && std::ranges::contains(inventory.distribution, "debian") &&
                        !environment.has("CONDA_PREFIX");
  return uses_apt ? "sudo apt-get install " + library.apt : "conda install -c conda-forge " + library.conda;
}

void check_python_modules(const KnownLibraries& known, const std::string& file, const Requirements& required,
                          const Python& python, Findings& findings) {
  for (const auto& entry : known.python_modules) {
    const std::string& module = entry.first;
    const bool imports = required.python_modules.contains(to_lower(module));
    const auto holds = [&](const std::string& site) { return is_folder(join_path(site, module)); };
    if (imports && std::ranges::none_of(python.site_dirs, holds)) {
      findings.push_back({"library-missing", Severity::Warning,
                          fmt::format("{} needs {}, which is not installed", file, module), "",
                          pip_command(python, entry.second)});
    }
  }
}

}  // namespace

Findings missing_libraries(const Project& project, const Inventory& inventory, const Variables& environment) {
  const std::string source = "profiles/libraries.json";
  const auto known = Fields::read<KnownLibraries>(embedded_file(source), source, Fields::Unknown::Refuse);
  Findings findings;
  Requests packages;
  Requests headers;
  for (const ProjectBuild& build : project.builds) {
    const Requirements required = project.requirements_of(build);
    for (const auto& [name, line] : required.cmake_packages) {
      packages.emplace(name, fmt::format("{}:{}", build.script, line));
    }
    if (inventory.python && inventory.python->problem.empty()) {
      check_python_modules(known, build.script, required, *inventory.python, findings);
    }
  }
  // CMake's scripts say what they need; the others leave it to the sources.
  if (!project.builds.empty() && project.tool() != "cmake") {
    read_extension_includes(project, headers);
  }
  const Strings folders = include_folders(inventory, environment);
  for (const KnownLibrary& library : known.libraries) {
    const std::string place = place_asking_for(library, packages, headers);
    if (!place.empty() && !is_available(library, project.files, folders, environment)) {
      findings.push_back({"library-missing", Severity::Warning,
                          fmt::format("the project needs {}, which was not found", library.name),
                          fmt::format("{} asks for it; no {} is in the project or the usual include folders",
                                      place, library.header),
                          advice_for(library, inventory, environment)});
    }
  }
  return findings;
}

}  // namespace gpubuild
