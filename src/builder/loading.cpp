#include "builder/loading.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/lists.h"
#include "base/path.h"
#include "doctor/binary.h"
#include "explain/explanation.h"
#include "platform/files.h"
#include "platform/process.h"
#include "project/folder.h"

namespace gpubuild {
namespace {

Command loader(const BuildJob& job, const Strings& arguments) {
  Command command{.program = job.toolchain.python.value().path,
                  .arguments = {"-B", "-c", std::string(embedded_file("src/scripts/load_module.py")),
                                job.toolchain.torch ? "torch" : "plain"},
                  .environment = job.environment,
                  .folder = parent_of(prepared_state_path(job.project.folder, "build.log"))};
  append(command.arguments, arguments);
  return command;
}

Strings request_for(const std::string& file, const BuildJob& job) {
  const std::string path = job.path_of(file);
  const ModuleName module = module_name(path);
  return {path, module.name, module.import_root};
}

// The one that the compiler links against; empty if it does not say.
std::string compilers_runtime(const BuildJob& job) {
  const ProcessResult answer =
      run_process({job.toolchain.cxx_compiler().path, {"-print-file-name=libstdc++.so.6"}, job.environment});
  const std::string path(trim(answer.output));
  return answer.ok() && is_absolute(path) ? real_path(path) : "";
}

bool defines(const std::string& library, std::string_view symbol) {
  bool found = false;
  visit_symbols(library, SymbolUse::Defined, [&](std::string_view name) { found |= name == symbol; });
  return found;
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
  if (job.hooks.empty() || !job.toolchain.torch || !job.build.is_python() || job.fast_jobs < 2) {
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

Finding load_failure(const std::string& file, std::string_view said, const BuildJob& job) {
  Finding finding{"module-does-not-load",
                  Severity::Error,
                  "the result does not load",
                  std::string(said.substr(0, 400)),
                  "a source file or a library is missing from the build script",
                  file};
  const std::string_view symbol = undefined_symbol(said);
  const std::string runtime = compilers_runtime(job);
  const Findings causes = explain_failure(said).findings;
  if (has_finding(causes, "libstdcxx-too-old") ||
      (!symbol.empty() && !runtime.empty() && defines(runtime, symbol))) {
    finding.id = "libstdcxx-too-old";
    finding.fix = fmt::format(
        "it gets an older C++ runtime than that of {}{}: update that one (in a conda environment, the "
        "package libstdcxx), or choose an older --host-compiler",
        describe(job.toolchain.cxx_compiler()), runtime.empty() ? "" : ", " + runtime);
  } else if (!causes.empty() && causes[0].id != "torch-abi-mismatch") {
    // That one is ruled out: the file was built a moment ago, against this PyTorch.
    finding.id = causes[0].id;
    finding.fix = causes[0].fix;
  }
  return finding;
}

std::string_view undefined_symbol(std::string_view said) {
  const std::string_view rest = after(said, "undefined symbol: ");
  return rest.substr(0, rest.find_first_of(", \t"));
}

}  // namespace gpubuild
