#include "build/module_loading.h"

#include "base/embedded.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

Command loader(const BuildJob& job, const Strings& arguments) {
  Command command{.program = job.toolchain.python.value().path,
                  .arguments = {"-B", "-c", std::string(embedded_file("src/scripts/load_module.py")),
                                job.toolchain.torch ? "torch" : "plain"},
                  .environment = job.environment,
                  .folder = parent_of(job.scratch)};
  append(command.arguments, arguments);
  return command;
}

Strings request_for(const std::string& file, const BuildJob& job) {
  const std::string path = join_path(job.needs.folder, file);
  const ModuleName module = module_name(path);
  return {path, module.name, module.import_root};
}

}  // namespace

ModuleName module_name(const std::string& path) {
  ModuleName module{parent_of(path), std::string(before(file_name(path), "."))};
  while (is_file(join_path(module.import_root, "__init__.py")) &&
         parent_of(module.import_root) != module.import_root) {
    module = {parent_of(module.import_root), file_name(module.import_root) + "." + module.name};
  }
  return module;
}

ProcessResult load_module(const std::string& file, const BuildJob& job) {
  Command command = loader(job, request_for(file, job));
  command.time_limit = std::chrono::minutes(5);
  return run_process(command);
}

bool has_loaded(const ProcessResult& result) {
  return result.ok() && result.output.contains("gpubuild: loaded");
}

EarlyLoader::EarlyLoader(const BuildJob& job) : job_(job) {
  if (job.hooks.empty() || !job.toolchain.torch || job.build.system != BuildSystem::Setuptools ||
      job.fast_jobs < 2) {
    return;
  }
  const std::string folder = folder_.emplace().path();
  wait_.emplace(join_path(folder, "wait"));
  result_ = std::async(std::launch::async, run_process, loader(job, {folder}));
}

bool EarlyLoader::loads_all(const Strings& files) {
  if (!folder_ || !result_.valid() || files.empty()) {
    return false;
  }
  Strings request;
  for (const std::string& file : files) {
    append(request, request_for(file, job_));
  }
  write_file(join_path(folder_->path(), "request"), join(request, std::string_view("\0", 1)));
  wait_.reset();
  return has_loaded(result_.get());
}

}  // namespace gpubuild
