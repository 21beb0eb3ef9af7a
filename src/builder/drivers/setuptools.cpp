#include <fmt/format.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/path.h"
#include "builder/driver.h"
#include "builder/loading.h"
#include "platform/files.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

Command python(const BuildJob& job, std::initializer_list<std::string_view> arguments) {
  Command command{job.toolchain.python.value().path, Strings(arguments.begin(), arguments.end()),
                  job.environment, job.folder()};
  if (!job.hooks.empty() && job.toolchain.python->version >= Version{3, 6}) {
    const std::string others = job.environment.get("PYTHONPATH");
    command.environment.set("PYTHONPATH", job.hooks + (others.empty() ? "" : ":" + others));
  }
  return command;
}

// Relative, since PyTorch's Ninja files cannot hold every character that the project's own path may have.
std::string scratch_folder(const BuildJob& job, std::string_view name) {
  const std::string prefix = job.build.prefix();
  std::string up;
  for (std::size_t depth = split(prefix, "/").size(); depth > 0; --depth) {
    up += "../";
  }
  return fmt::format("{}{}/{}/{}{}", up, file_name(parent_of(job.scratch)), file_name(job.scratch), name,
                     prefix.empty() ? "" : "-" + hash_of(prefix).substr(0, 8));
}

// "pkg._C" is copied into pkg/, which a project that is only ever installed may lack.
bool make_missing_package(const BuildJob& job, const BuildLog& log) {
  const std::string file(before(after(log.last_line(), "error: could not create '"), "'"));
  const std::string folder =
      parent_of(absolute_path(is_absolute(file) ? file : join_path(job.folder(), file)));
  std::string existing = folder;
  while (kind_of(existing) == FileKind::Missing && existing != parent_of(existing)) {
    existing = parent_of(existing);
  }
  if (file.empty() || existing == folder || !is_within(real_path(existing), job.project.folder)) {
    return false;
  }
  make_folders(folder);
  return true;
}

Findings refuse_replacement(const BuildJob& job, const Strings& products, BuildLog& log) {
  const TempFolder metadata;
  const ProcessResult described =
      log.run(python(job, {"setup.py", "egg_info", "--egg-base", metadata.path()}));
  const Strings records = find_paths(metadata.path(), "*.egg-info");
  if (!described.ok() || records.size() != 1) {
    return {log.failure("setup.py egg_info", described)};
  }
  Command check =
      python(job, {"-c", embedded_file("src/scripts/check_install.py"), job.folder(), records[0]});
  check.folder = parent_of(job.scratch);
  for (const std::string& file : products) {
    check.arguments.emplace_back(before(module_name(join_path(job.project.folder, file)).name, "."));
  }
  const ProcessResult verdict = run_process(check);
  if (verdict.ok()) {
    return {};
  }
  return {{"install-would-replace", Severity::Error,
           "the project was built but not installed, to leave another package alone",
           std::string(trim(verdict.output)), "uninstall that package first, or use another environment"}};
}

// Beside their source; nothing is installed.
ProcessResult build_with_setuptools(const BuildJob& job, BuildLog& log) {
  // Without --force, setuptools keeps a module from another toolchain. Ninja still compiles only what
  // changed.
  const Command command =
      python(job, {"setup.py", "build_ext", "--inplace", "--force", "--build-temp",
                   scratch_folder(job, "objects"), "--build-lib", scratch_folder(job, "modules")});
  ProcessResult result = log.run(command);
  while (!result.ok() && make_missing_package(job, log)) {
    result = log.run(command);
  }
  return result;
}

void discard_setuptools(const BuildJob& job, const Strings& /*products*/) {
  for (const char* name : {"objects", "modules"}) {
    remove_path(join_path(job.scratch, file_name(scratch_folder(job, name))));
  }
}

// It touches no other package.
Findings install_editable(const BuildJob& job, const Strings& products, BuildLog& log) {
  if (Findings refusal = refuse_replacement(job, products, log); !refusal.empty()) {
    return refusal;
  }
  // pip builds again in a folder of its own unless it is pointed at the objects.
  const std::string config = join_path(job.scratch, "setup.cfg");
  write_file(config, fmt::format("[build_ext]\nbuild_temp = {}\n", scratch_folder(job, "objects")));
  Command pip = python(job, {"-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index",
                             "--disable-pip-version-check", "--editable", "."});
  pip.environment.set("DIST_EXTRA_CONFIG", config);
  const ProcessResult result = log.run(pip);
  return result.ok() ? Findings() : Findings{log.failure("pip install --editable", result)};
}

}  // namespace

BuildDriver setuptools_driver() {
  return {.build = build_with_setuptools,
          .install = install_editable,
          .discard = discard_setuptools,
          .notices = Notices::Sources};
}

}  // namespace gpubuild
