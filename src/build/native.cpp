#include "build/native.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/lists.h"
#include "base/log.h"
#include "base/path.h"
#include "base/quoting.h"
#include "build/stale_outputs.h"
#include "build/switches.h"
#include "compile/launch_settings.h"
#include "platform/files.h"
#include "platform/writing.h"
#include "project/builds.h"
#include "project/state_folder.h"
#include "project/tree.h"

namespace gpubuild {
namespace {

// The user's options beat the profile's, which beat those found in the script.
BuildOptions project_options(const BuildJob& job) {
  const Profile& profile = job.needs.profile;
  BuildOptions options = job.options;
  if (job.toolchain.os == Os::Windows) {
    options.insert(profile.windows_options.begin(), profile.windows_options.end());
  }
  options.insert(profile.options.begin(), profile.options.end());
  for (const Prerequisite& prerequisite : profile.prerequisites) {
    options.emplace(prerequisite.variable, job.environment.get(prerequisite.variable));
  }
  options.merge(gpu_options(read_script(join_path(job.needs.folder, job.build.script)), job.build.system,
                            job.toolchain.archs));
  for (const auto& [name, value] : options) {
    log::progress(fmt::format("Setting {}={}", name, value));
  }
  return options;
}

std::string all_scripts(const BuildJob& job) {
  std::string scripts;
  for (const std::string& file : project_files(job.folder())) {
    const std::string name = to_lower(file_name(file));
    if (name.contains("makefile") || name == "cmakelists.txt" || name.ends_with(".mk") ||
        name.ends_with(".cmake")) {
      scripts += read_script(join_path(job.folder(), file));
    }
  }
  return scripts;
}

// Make and CMake's old FindCUDA read no variable for architectures, so nvcc itself is told. It adds them to
// any that the project names, which it cannot do for a lone PTX or cubin file.
Variables environment_for(const BuildJob& job, const std::string& scripts) {
  const std::string lower = to_lower(scripts);
  const bool calls_nvcc_itself =
      job.build.system == BuildSystem::Make || lower.contains("cuda_add_") || lower.contains("cuda_compile");
  Variables environment = job.environment;
  Strings flags{environment.get("NVCC_APPEND_FLAGS")};
  if (calls_nvcc_itself && !lower.contains("-ptx ") && !lower.contains("-ptx\n") &&
      !lower.contains("_ptx(") && !lower.contains("cubin")) {
    append(flags, gencode_flags(job.toolchain.archs));
    environment.set("NVCC_APPEND_FLAGS", std::string(trim(join(flags, " "))));
  }
  return environment;
}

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
Strings generator_arguments(const BuildJob& job, std::string_view scripts) {
  const bool prefers_ninja = job.toolchain.os == Os::Windows || scripts.contains("CXX_MODULE") ||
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

// Neither tool notices another toolchain, and Make does not notice other options.
class LastSettings {
 public:
  LastSettings(const BuildJob& job, const Strings& arguments)
      : path_(prepared_state_path(job.needs.folder, "settings-" + hash_of(job.build.script).substr(0, 8))),
        text_(join(arguments, "\n") + "\n" + job.scratch),
        differ_(try_read(path_) != text_) {
    if (differ_) {
      remove_path(path_);
    }
  }

  bool differ() const { return differ_; }
  void save() const { write_file(path_, text_); }

 private:
  std::string path_;
  std::string text_;
  bool differ_;
};

}  // namespace

ProcessResult build_with_cmake(const BuildJob& job, BuildLog& log) {
  const std::string folder = join_path(job.folder(), cmake_folder);
  if (is_link(folder)) {
    throw Error(folder + " is a link, so gpubuild cannot build there; remove it");
  }
  BuildOptions options = project_options(job);
  const std::string scripts = all_scripts(job);
  Variables environment = environment_for(job, scripts);
  if (!job.hooks.empty()) {
    add_launcher(folder, options, environment);
  }
  options.merge(toolchain_entries(job));
  Strings configure{"cmake", "-S", ".", "-B", cmake_folder};
  const bool has_warning_categories = job.cmake >= Version{4, 4};
  configure.emplace_back(has_warning_categories ? "-Wno-unused-cli" : "--no-warn-unused-cli");
  configure.emplace_back(has_warning_categories ? "-Wno-author" : "-Wno-dev");
  append(configure, generator_arguments(job, scripts));
  for (const auto& [name, value] : options) {
    configure.push_back(fmt::format("-D{}={}", name, value));
  }
  const LastSettings settings(job, configure);
  if (settings.differ()) {
    remove_path(join_path(folder, "CMakeCache.txt"));
    remove_path(join_path(folder, "CMakeFiles"));
  }
  remove_path(join_path(folder, ".gitignore"));
  write_file(join_path(folder, ".gitignore"), "*\n");
  if (ProcessResult configured = log.run(command_from(configure, environment, job.folder()));
      !configured.ok()) {
    return configured;
  }
  settings.save();
  return log.run(command_from({"cmake", "--build", cmake_folder, "--config", options.at("CMAKE_BUILD_TYPE")},
                              environment, job.folder()));
}

ProcessResult build_with_make(const BuildJob& job, BuildLog& log) {
  const BuildOptions options = project_options(job);
  Strings words{"make"};
  for (const auto& [name, value] : options) {
    words.push_back(fmt::format("{}={}", name, value));
  }
  const LastSettings settings(job, words);
  words.push_back(fmt::format("-j{}", job.jobs));
  const std::string scripts = all_scripts(job);
  if (!job.hooks.empty() && !options.contains("SHELL") && !scripts.contains("SHELL")) {
    words.push_back("SHELL=/bin/sh " + join_path(job.hooks, "make_shell.sh"));
  }
  const Command make = command_from(words, environment_for(job, scripts), job.folder());
  StaleOutputs outputs(job);
  if (settings.differ()) {
    outputs.outdate();
  }
  ProcessResult result = log.run(make);
  const std::string stale = outputs.settle();
  if (result.ok() && !stale.empty()) {
    throw Error(
        fmt::format("make keeps {}, which may be from another toolchain, because its rule names no "
                    "source; delete it, or run the project's `make clean`",
                    stale));
  }
  if (result.ok()) {
    settings.save();
  }
  return result;
}

}  // namespace gpubuild
