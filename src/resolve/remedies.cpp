#include "resolve/remedies.h"

#include <fmt/core.h>

#include "base/quoting.h"
#include "resolve/constraints.h"

namespace gpubuild {
namespace {

const PackageCommands* package_commands(const Inventory& inventory) {
  const std::vector<PackageCommands>& all = compatibility().packages;
  for (const std::string& id : inventory.distribution) {
    if (const auto found = std::ranges::find(all, id, &PackageCommands::distribution); found != all.end()) {
      return &*found;
    }
  }
  return nullptr;
}

bool has_compiler_for(const CudaToolkit& toolkit, const Question& question) {
  return std::ranges::any_of(question.inventory.compilers, [&](const HostCompiler& compiler) {
    return compiler_conflicts(compiler).empty() && pair_conflicts(toolkit, compiler, question).empty();
  });
}

}  // namespace

std::optional<Version> toolkit_to_install(const Question& question, bool any_compiler) {
  const std::optional<Driver>& driver = question.inventory.driver;
  std::optional<Version> best;
  std::array<bool, 3> best_merits{};
  for (const CudaRelease& release : compatibility().releases) {
    const CudaToolkit toolkit{.version = release.cuda};
    const Targets targets = choose_targets(toolkit, question);
    const bool works =
        toolkit_conflicts(toolkit, targets, question).empty() &&
        (any_compiler ? gcc_to_install(toolkit, question).has_value() : has_compiler_for(toolkit, question));
    const std::array merits{targets.native, question.torch != nullptr && question.torch->cuda == release.cuda,
                            !driver || driver->cuda.empty() || release.cuda <= driver->cuda};
    if (works && merits >= best_merits) {
      best = release.cuda;
      best_merits = merits;
    }
  }
  return best;
}

std::optional<int> gcc_to_install(const CudaToolkit& toolkit, const Question& question) {
  const int newest = toolkit.limits.max_gcc.value_or(compatibility().releases.back().max_gcc);
  for (int gcc = newest; gcc >= 4; --gcc) {
    // Packages carry a series' last release.
    if (pair_conflicts(toolkit, {.version = {gcc, 5}}, question).empty()) {
      return gcc;
    }
  }
  return std::nullopt;
}

std::string toolkit_advice(const Version& cuda, const Inventory& inventory) {
  const std::string version = cuda.first(2).str();
  const bool in_conda = !inventory.variables.get("CONDA_PREFIX").empty();
  const bool has_python = inventory.python && inventory.python->problem.empty();
  std::string how = "NVIDIA's installer is at developer.nvidia.com/cuda-toolkit-archive";
  // Only from CUDA 13 do the wheels hold nvcc.
  if (cuda >= Version{13} && has_python && !in_conda) {
    how =
        pip_command(*inventory.python, fmt::format("cuda-toolkit[nvcc,crt,nvvm,cccl,cudart]=={}.*", version));
  } else if (cuda >= Version{12}) {
    how = fmt::format("conda {} -c conda-forge cuda-version={} cuda-nvcc cuda-libraries-dev",
                      in_conda ? "install" : "create -n cuda-" + version, version);
  }
  return fmt::format("install CUDA {}: {}", version, how);
}

std::string gcc_advice(std::optional<int> gcc, const Inventory& inventory) {
  const std::string version = gcc ? std::to_string(*gcc) : "";
  const PackageCommands* commands = package_commands(inventory);
  const bool in_conda = !inventory.variables.get("CONDA_PREFIX").empty();
  std::string how = fmt::format("conda {} -c conda-forge gxx{}",
                                in_conda ? "install" : "create -n gcc" + version, gcc ? "=" + version : "");
  if (commands != nullptr && !in_conda) {
    // A distribution carries only a few series, and not always the one asked for.
    how = gcc ? fmt::format("{}\n  (where that package does not exist: {})",
                            replace_all(commands->gcc, "{}", version), how)
              : commands->any_gcc;
  }
  return fmt::format("install {}: {}", gcc ? "gcc " + version : "g++", how);
}

std::string library_headers_advice(const Toolchain& toolchain) {
  const std::string version = toolchain.cuda.version.first(2).str();
  if (toolchain.cuda.layout == ToolkitLayout::Conda) {
    return command_line({"conda", "install", "-p", toolchain.cuda.root, "-c", "conda-forge",
                         "cuda-version=" + version, "cuda-libraries-dev"},
                        toolchain.os);
  }
  if (toolchain.cuda.layout == ToolkitLayout::Wheel && toolchain.python) {
    return pip_command(*toolchain.python,
                       fmt::format("cuda-toolkit[cublas,cusolver,cusparse]=={}.*", version));
  }
  return "install NVIDIA's package cuda-libraries-dev-" + replace_all(version, ".", "-");
}

std::string python_headers_advice(const Python& python, const Inventory& inventory) {
  const std::string version = python.version.first(2).str();
  const PackageCommands* commands = package_commands(inventory);
  return commands != nullptr ? replace_all(commands->python_headers, "{}", version)
                             : fmt::format("install the development package of Python {}", version);
}

std::string pip_command(const Python& python, const std::string& requirement) {
  return command_line({python.path, "-m", "pip", "install", requirement},
                      python.path.ends_with(".exe") ? Os::Windows : Os::Linux);
}

}  // namespace gpubuild
