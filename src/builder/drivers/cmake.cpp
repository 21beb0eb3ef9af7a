#include <fmt/format.h>

#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/quoting.h"
#include "builder/driver.h"
#include "builder/options.h"
#include "builder/products.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

BuildOptions toolchain_entries(const BuildJob& job) {
  BuildOptions entries{{"CMAKE_BUILD_TYPE", "Release"},
                       {"CUDA_TOOLKIT_ROOT_DIR", job.environment.get("CUDA_HOME")}};
  if (const std::optional<Python>& python = job.toolchain.python) {
    for (const char* name : {"PYTHON_EXECUTABLE", "Python_EXECUTABLE", "Python3_EXECUTABLE"}) {
      entries[name] = python->path;
    }
    // The old FindPythonLibs would take the system's, whichever the interpreter.
    const std::string pattern = fmt::format("lib/libpython{}.so", python->version.first(2).str());
    for (const std::string& library : find_paths(parent_of(parent_of(python->include_dir)), pattern)) {
      entries.insert({{"PYTHON_LIBRARY", library}, {"PYTHON_INCLUDE_DIR", python->include_dir}});
    }
  }
  if (job.toolchain.torch) {
    for (const std::string& folder : find_paths(job.toolchain.torch->root, "share/cmake/Torch")) {
      entries["Torch_DIR"] = folder;
    }
  }
  if (job.toolchain.os == Os::Windows) {
    for (auto& entry : entries) {
      entry.second = replace_all(entry.second, "\\", "/");
    }
  }
  std::erase_if(entries, [](const auto& entry) { return entry.second.empty(); });
  return entries;
}

// Old projects were tested with Makefiles alone, which cannot build C++ modules. On Windows, Ninja needs no
// CUDA integration in Visual Studio.
Strings generator_arguments(const BuildJob& job, const Script& scripts) {
  const bool prefers_ninja = job.toolchain.os == Os::Windows || scripts.mentions("CXX_MODULE") ||
                             !find_program("make", job.environment);
  const bool chooses =
      !job.environment.has("CMAKE_GENERATOR") && prefers_ninja && find_program("ninja", job.environment);
  return chooses ? Strings{"-G", "Ninja"} : Strings();
}

// CMake keeps these paths, so the scripts also serve a build that the user starts there later.
void add_launcher(const std::string& folder, BuildOptions& options, Variables& environment) {
  const auto script = [&](const std::string& name, const std::string& compiler) {
    std::string path = join_path(folder, name);
    const std::string text =
        fmt::format("#!/bin/sh\nexec ${{GPUBUILD_PROGRAM:+\"$GPUBUILD_PROGRAM\" {}}} {} \"$@\"\n",
                    launcher_argument, compiler);
    if (is_link(path) || try_read(path) != text) {
      remove_path(path);
      write_file(path, text);
    }
    make_executable(path);
    return path;
  };
  const std::string launcher = script("gpubuild-launcher", "");
  for (const char* name :
       {"CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_CUDA_COMPILER_LAUNCHER"}) {
    if (!environment.has(name)) {
      options.emplace(name, launcher);
    }
  }
  // The old FindCUDA has no launcher.
  if (environment.has("CUDA_HOME") && !environment.has("CUDA_NVCC_EXECUTABLE")) {
    const std::string nvcc = join_path(environment.get("CUDA_HOME"), "bin/nvcc");
    environment.set("CUDA_NVCC_EXECUTABLE", script("gpubuild-nvcc", quote_for_sh(nvcc)));
  }
}

std::string folder_of_cmake(const BuildJob& job) {
  std::string folder = join_path(job.folder(), output_folder);
  if (is_link(folder)) {
    throw Error(folder + " is a link, so gpubuild cannot build there; remove it");
  }
  return folder;
}

// Those in the build folder that `make clean` would remove.
void remove_generated_sources(const std::string& clean_script, const std::string& folder) {
  const std::string text = try_read(clean_script).value_or("");
  for (const std::string_view name : split(text, "\"\n")) {
    if ((language_of_file(name) == Language::Cpp || is_object_file(name) || is_device_file(name)) &&
        !is_absolute(name) && !name.contains("..")) {
      remove_path(join_path(folder, name));
    }
  }
}

// CMake's own are under a CMakeFiles. Any other may have come with a download.
void remove_objects(const std::string& folder) {
  for (const FolderEntry& entry : list_folder(folder)) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == FileKind::Folder) {
      remove_objects(path);
    } else if (folder.contains("CMakeFiles") && ends_with_any(entry.name, {".o", ".obj", ".gch", ".ptx"})) {
      remove_path(path);
    } else if (entry.name == "cmake_clean.cmake") {
      remove_generated_sources(path, parent_of(parent_of(folder)));
    }
  }
}

// Not the whole folder, which may hold downloads and what the user's runs of the program wrote.
void discard_cmakes(const BuildJob& job, const Strings& products) {
  const std::string folder = folder_of_cmake(job);
  remove_objects(folder);
  remove_path(join_path(folder, "CMakeCache.txt"));
  remove_path(join_path(folder, "CMakeFiles"));
  for (const std::string& product : products) {
    if (is_within(job.path_of(product), folder) && !product.contains("/_deps/")) {
      remove_path(job.path_of(product));
    }
  }
}

ProcessResult build_with_cmake(const BuildJob& job, BuildLog& log) {
  const std::string folder = folder_of_cmake(job);
  const Script scripts = job.project.scripts_under(job.build);
  BuildOptions options = project_options(job, scripts);
  const bool uses_find_cuda =
      scripts.mentions_any_case("cuda_add_") || scripts.mentions_any_case("cuda_compile");
  Variables environment = uses_find_cuda ? telling_nvcc_the_archs(job, scripts) : job.environment;
  if (!job.hooks.empty()) {
    add_launcher(folder, options, environment);
  }
  options.merge(toolchain_entries(job));
  Strings configure{"cmake", "-S", ".", "-B", output_folder};
  const bool has_warning_categories = job.cmake >= Version{4, 4};
  configure.emplace_back(has_warning_categories ? "-Wno-unused-cli" : "--no-warn-unused-cli");
  configure.emplace_back(has_warning_categories ? "-Wno-author" : "-Wno-dev");
  append(configure, generator_arguments(job, scripts));
  for (const auto& [name, value] : options) {
    configure.push_back(fmt::format("-D{}={}", name, value));
  }
  remove_path(join_path(folder, ".gitignore"));
  write_file(join_path(folder, ".gitignore"), "*\n");
  // Before 3.27, CMake leaves out of RUNPATH whatever this variable names when it first meets a compiler.
  Variables configuring = environment;
  if (job.cmake < Version{3, 27}) {
    Strings folders = environment.list("LIBRARY_PATH");
    std::erase(folders, environment.get("CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES_EXCLUDE"));
    configuring.set("LIBRARY_PATH", join(folders, ":"));
  }
  if (ProcessResult configured = log.run(command_from(configure, configuring, job.folder()));
      !configured.ok()) {
    remove_path(join_path(folder, "CMakeCache.txt"));
    return configured;
  }
  return log.run(command_from({"cmake", "--build", output_folder, "--config", options.at("CMAKE_BUILD_TYPE")},
                              environment, job.folder()));
}

}  // namespace

BuildDriver cmake_driver() {
  return {.build = build_with_cmake,
          .discard = discard_cmakes,
          .notices = Notices::Headers,
          .own_rules = {"add_custom_command", "ADD_CUSTOM_COMMAND", "ExternalProject_Add"},
          .takes_options = true,
          .builds_apart = true};
}

}  // namespace gpubuild
