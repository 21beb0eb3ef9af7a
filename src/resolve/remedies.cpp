#include "resolve/remedies.h"

#include <fmt/format.h>

#include "base/lists.h"
#include "base/quoting.h"
#include "resolve/constraints.h"
#include "resolve/windows/toolsets.h"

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

bool in_conda(const Inventory& inventory) {
  return !inventory.variables.get("CONDA_PREFIX").empty();
}

std::string conda_command(const Packages& packages, const Inventory& inventory) {
  return fmt::format("conda {} -c conda-forge {}",
                     in_conda(inventory) ? "install" : "create -n " + packages.name,
                     join(packages.conda, " "));
}

bool can_install_compiler_for(const CudaToolkit& toolkit, const Question& question) {
  return question.inventory.os == Os::Windows ? !toolset_advice(toolkit, question).empty()
                                              : gcc_to_install(toolkit, question).has_value();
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
        (any_compiler ? can_install_compiler_for(toolkit, question) : has_compiler_for(toolkit, question));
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

Packages toolkit_packages(const Version& cuda, bool for_torch) {
  const std::string version = cuda.first(2).str();
  Packages packages{.title = "CUDA " + version, .name = "cuda-" + version};
  if (cuda >= Version{12}) {
    packages.conda = {"cuda-version=" + version, "cuda-nvcc"};
    append(packages.conda,
           for_torch ? Strings{"libcublas-dev", "libcurand-dev", "libcusolver-dev", "libcusparse-dev"}
                     : Strings{"cuda-libraries-dev"});
  }
  // Only from CUDA 13 do the wheels hold nvcc.
  if (cuda >= Version{13}) {
    packages.wheels = {
        fmt::format("cuda-toolkit[nvcc,crt,nvvm,cccl,cudart,cublas,curand,cusolver,cusparse{}]=={}.*",
                    for_torch ? "" : ",cufft,nvrtc", version)};
  }
  return packages;
}

Packages gcc_packages(std::optional<int> gcc) {
  const std::string version = gcc ? std::to_string(*gcc) : "";
  return {.title = gcc ? "gcc " + version : "g++",
          .name = gcc ? "gcc-" + version : "gcc",
          .conda = {gcc ? "gxx=" + version : "gxx"}};
}

std::string toolkit_advice(const Version& cuda, const Inventory& inventory) {
  const Packages packages = toolkit_packages(cuda, false);
  const bool has_python = inventory.python && inventory.python->problem.empty();
  // On Windows only the installer brings the files that Visual Studio's projects need.
  if (packages.conda.empty() || (inventory.os == Os::Windows && !in_conda(inventory))) {
    return fmt::format("install {}: NVIDIA's installer is at developer.nvidia.com/cuda-toolkit-archive",
                       packages.title);
  }
  return fmt::format("install {}: {}", packages.title,
                     !packages.wheels.empty() && has_python && !in_conda(inventory)
                         ? pip_command(*inventory.python, packages.wheels.front())
                         : conda_command(packages, inventory));
}

std::string gcc_advice(std::optional<int> gcc, const Inventory& inventory) {
  const Packages packages = gcc_packages(gcc);
  const PackageCommands* commands = package_commands(inventory);
  std::string how = conda_command(packages, inventory);
  if (commands != nullptr && !in_conda(inventory)) {
    // A distribution carries only a few series, and not always the one asked for.
    how = gcc ? fmt::format("{}\n  (where that package does not exist: {})",
                            replace_all(commands->gcc, "{}", std::to_string(*gcc)), how)
              : commands->any_gcc;
  }
  return fmt::format("install {}: {}", packages.title, how);
}

std::string compiler_advice(const CudaToolkit& toolkit, const Question& question) {
  if (question.inventory.os == Os::Windows) {
    return toolset_advice(toolkit, question);
  }
  return gcc_advice(toolkit.version.empty() ? std::nullopt : gcc_to_install(toolkit, question),
                    question.inventory);
}

std::string library_headers_advice(const Toolchain& toolchain) {
  const std::string version = toolchain.cuda.version.first(2).str();
  if (toolchain.cuda.layout == ToolkitLayout::Conda) {
    return command_line({"conda", "install", "-p", conda_prefix_of(toolchain.cuda.root), "-c", "conda-forge",
                         "cuda-version=" + version, "cuda-libraries-dev"},
                        toolchain.os);
  }
  if (toolchain.cuda.layout == ToolkitLayout::Wheel && toolchain.python) {
    return pip_command(*toolchain.python,
                       fmt::format("cuda-toolkit[cublas,cusolver,cusparse]=={}.*", version));
  }
  if (toolchain.os == Os::Windows) {
    return "run the installer of CUDA " + version + " again, with Development > Libraries ticked";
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
