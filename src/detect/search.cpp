#include "detect/search.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "model/inventory.h"
#include "platform/files.h"
#include "platform/process.h"

namespace gpubuild {

std::string private_toolchains_folder(const Variables& environment) {
  if (const std::string chosen = environment.get("GPUBUILD_DATA_DIR"); !chosen.empty()) {
    return join_path(absolute_path(chosen), "toolchains");
  }
  // On Windows, LOCALAPPDATA\gpubuild is the cache, which may be deleted at any time.
  using Places = std::vector<std::pair<const char*, const char*>>;
  const Places places =
      environment.os() == Os::Windows
          ? Places{{"LOCALAPPDATA", "gpubuild-data/toolchains"}}
          : Places{{"XDG_DATA_HOME", "gpubuild/toolchains"}, {"HOME", ".local/share/gpubuild/toolchains"}};
  for (const auto& [variable, relative] : places) {
    if (const std::string base = environment.get(variable); is_absolute(base)) {
      return join_path(base, relative);
    }
  }
  return "";
}

Strings private_toolchain_roots(const Variables& environment) {
  const std::string folder = private_toolchains_folder(environment);
  Strings roots;
  for (const FolderEntry& entry : folder.empty() ? std::vector<FolderEntry>() : list_folder(folder)) {
    if (const std::string prefix = join_path(folder, entry.name);
        is_file(join_path(prefix, complete_marker))) {
      const Strings wheels = find_paths(prefix, "nvidia/cu*");
      append(roots, wheels.empty() ? Strings{prefix} : wheels);
    }
  }
  return roots;
}

namespace {

// A shim's choice follows these files in the current folder and those above it.
Strings version_files(const std::string& shim, const Variables& environment) {
  Strings files{join_path(parent_of(parent_of(shim)), "version"),
                join_path(environment.get("HOME"), ".tool-versions")};
  for (std::string folder = current_folder(), below; folder != below;
       below = folder, folder = parent_of(folder)) {
    for (const char* name : {".python-version", ".tool-versions", "mise.toml"}) {
      files.push_back(join_path(folder, name));
    }
  }
  return files;
}

// Output, cut down for a one-line message.
std::string excerpt(std::string_view output) {
  constexpr std::size_t longest = 160;
  const std::size_t error = output.find("error");
  const std::size_t start = error == std::string_view::npos ? 0 : output.rfind('\n', error) + 1;
  const std::string_view line = trim(before(trim(output.substr(start)), "\n"));
  return fmt::format("{}{}", line.substr(0, longest), line.size() > longest ? "..." : "");
}

}  // namespace

std::string ProbeResult::no_version() const {
  return problem.empty() ? "printed no version: " + excerpt(output) : problem;
}

Search::Search(const Variables& environment, const Cache& cache) : environment_(environment), cache_(cache) {
  for (const std::string& folder : environment.list("PATH")) {
    if (is_absolute(folder)) {
      add_once(path_folders_, folder);
    }
  }
  if (const std::string active = environment.get("CONDA_PREFIX"); is_absolute(active)) {
    conda_prefixes_.push_back({active, "CONDA_PREFIX"});
  }
  for (const std::string& root : private_toolchain_roots(environment)) {
    conda_prefixes_.push_back({root, origin_private});
  }
  // conda lists those too, also when their install was interrupted.
  const std::string private_folder = real_path(private_toolchains_folder(environment));
  const std::string home = environment.get(environment.os() == Os::Windows ? "USERPROFILE" : "HOME");
  const std::string recorded =
      is_absolute(home) ? try_read(join_path(home, ".conda/environments.txt")).value_or("") : "";
  for (std::string_view prefix : lines_of(recorded)) {
    if (is_absolute(prefix) && !same_path(prefix, environment.get("CONDA_PREFIX")) &&
        !same_path(real_path(parent_of(prefix)), private_folder)) {
      conda_prefixes_.push_back({std::string(prefix), origin_other_conda});
    }
  }
}

std::string Search::system_path(std::string_view relative) const {
  const std::string root = environment_.get("GPUBUILD_SYSTEM_ROOT");
  return join_path(root.empty() ? "/" : absolute_path(root), relative);
}

Strings Search::in_program_files(std::string_view pattern) const {
  Strings found;
  for (const char* name : {"ProgramFiles", "ProgramFiles(x86)"}) {
    if (const std::string folder = environment_.get(name); is_absolute(folder)) {
      append(found, find_paths(folder, pattern));
    }
  }
  return found;
}

std::string Search::locate(const std::string& name_or_path) const {
  if (name_or_path.empty()) {
    return "";
  }
  return name_or_path.find_first_of("/\\") != std::string::npos
             ? absolute_path(name_or_path)
             : find_program(name_or_path, environment_).value_or("");
}

Strings Search::probe_key(const std::string& program, const Strings& arguments) const {
  Strings key = arguments;
  append(key, {program, real_path(program), file_stamp(program)});
  for (const char* name :
       {"PATH", "HOME", "LD_LIBRARY_PATH", "CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH",
        "PYTHONPATH", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "APPDATA"}) {
    key.push_back(environment_.get(name));
  }
  if (try_read(program, 2) == "#!") {
    // A script can follow any variable that it mentions.
    const std::string script = try_read(program).value_or("");
    for (const auto& [name, value] : environment_) {
      if (name.ends_with("_VERSION") || script.contains("$" + name) || script.contains("${" + name)) {
        append(key, {name, value});
      }
    }
  }
  if (is_version_shim(program)) {
    for (const std::string& file : version_files(program, environment_)) {
      if (const std::string stamp = file_stamp(file); !stamp.empty()) {
        append(key, {file, stamp});
      }
    }
  }
  return key;
}

ProbeResult Search::probe(const std::string& program, const Strings& arguments,
                          const ProbeInputs& inputs) const {
  const Strings key = probe_key(program, arguments);
  if (std::optional<std::string> output = cache_.load("probes", key)) {
    return {.output = std::move(*output)};
  }
  // The program's own folder, so that nothing in the project's can stand in for a header or a module.
  Command command{.program = program,
                  .arguments = arguments,
                  .environment = environment_,
                  .folder = is_version_shim(program) ? "" : parent_of(program),
                  .time_limit = probe_time_limit};
  command.environment.set("LC_ALL", "C");
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    command.environment.unset(name);
  }
  ProcessResult result = run_process(command);
  if (!result.ok()) {
    const bool said_why = result.end == ProcessResult::End::Exited && !trim(result.output).empty();
    return {.problem = result.describe_end() + (said_why ? ": " + excerpt(result.output) : "")};
  }
  Strings files = files_named_by_script(program);
  append(files, inputs ? inputs(result.output) : Strings());
  cache_.store("probes", key, result.output, files);
  return {.output = std::move(result.output)};
}

Strings files_named_by_script(const std::string& program) {
  Strings files;
  if (try_read(program, 2) == "#!") {
    const std::string script = try_read(program, 1 << 16).value_or("");
    for (std::string_view word : split(script, " \t\r\n\"'=;!")) {
      if (word.starts_with('/') && is_file(std::string(word))) {
        add_once(files, word);
      }
    }
  }
  return files;
}

bool is_version_shim(const std::string& program) {
  return file_name(parent_of(program)) == "shims";
}

}  // namespace gpubuild
