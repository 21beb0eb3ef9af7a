#include "fix/plan.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "detect/search.h"
#include "doctor/checks/checks.h"
#include "fix/toolchain_plan.h"
#include "platform/files.h"
#include "platform/process.h"
#include "project/submodules.h"

namespace gpubuild::fix {
namespace {

// Fastest first. conda's own variables name it where it is only a shell function.
std::optional<std::string> find_conda(const Variables& environment) {
  for (const auto& [name, variable] :
       {std::pair{"micromamba", "MAMBA_EXE"}, {"mamba", "MAMBA_EXE"}, {"conda", "CONDA_EXE"}}) {
    if (std::optional<std::string> program = find_program(name, environment)) {
      return program;
    }
    if (std::string path = environment.get(variable); is_absolute(path) && is_program(path)) {
      return path;
    }
  }
  return std::nullopt;
}

// What an interrupted install left is neither used nor deleted.
std::string unused_folder(const std::string& name, const Variables& environment) {
  const std::string parent = private_toolchains_folder(environment);
  if (parent.empty()) {
    throw Error("there is no home folder to keep a toolchain in; set GPUBUILD_DATA_DIR");
  }
  std::string folder = join_path(parent, name);
  for (int attempt = 2; kind_of(folder) != FileKind::Missing || is_link(folder); ++attempt) {
    folder = join_path(parent, fmt::format("{}_{}", name, attempt));
  }
  return folder;
}

Action install_toolchain(const Packages& packages, const std::optional<std::string>& conda,
                         const Inventory& inventory, const Variables& environment) {
  Action action{.name = "install", .new_toolchain = unused_folder(packages.name, environment)};
  action.goal = fmt::format("Install {} from {} into a new folder", packages.title,
                            conda ? "conda-forge" : "NVIDIA's wheels");
  action.command = conda ? Strings{*conda,
                                   "create",
                                   "--yes",
                                   "--prefix",
                                   action.new_toolchain,
                                   "--override-channels",
                                   "--channel",
                                   "conda-forge"}
                         : Strings{inventory.python->path, "-m",    "pip",       "install",
                                   "--only-binary",        ":all:", "--no-user", "--target",
                                   action.new_toolchain};
  append(action.command, conda ? packages.conda : packages.wheels);
  return action;
}

// Only into a virtual or conda environment, and without dependencies, so that no other package can change.
void add_python_packages(const Python& python, Plan& plan) {
  if (!is_file(join_path(python.prefix, "pyvenv.cfg")) &&
      !is_folder(join_path(python.prefix, "conda-meta"))) {
    return;
  }
  static const std::map<std::string, FindingId> ids{{"setuptools", FindingId("setuptools-missing")},
                                                    {"ninja", FindingId("ninja-missing")}};
  for (const auto& [package, id] : ids) {
    if (!python.packages.contains(package) && has_finding(plan.left, id)) {
      std::erase_if(plan.left, [&](const Finding& finding) { return finding.id == id; });
      plan.actions.push_back({package,
                              fmt::format("Add {} to {}", package, python.prefix),
                              {python.path, "-m", "pip", "install", "--no-deps", package}});
    }
  }
}

}  // namespace

Plan make_plan(const Inventory& inventory, const Project& project, const Pins& pins,
               const Variables& environment) {
  const std::optional<std::string> conda = find_conda(environment);
  const bool has_pip = inventory.python && inventory.python->packages.contains("pip");
  const std::optional<ToolchainPlan> toolchain =
      plan_toolchain(inventory, project, pins, {conda.has_value(), has_pip});
  Plan plan;
  if (toolchain) {
    plan.actions.push_back(install_toolchain(toolchain->packages, conda, inventory, environment));
  }
  if (!project.profile.opencl) {
    const Inventory& afterwards = toolchain ? toolchain->inventory : inventory;
    const Resolution resolution = resolve(afterwards, project, pins);
    plan.left = resolution.findings;
    append(plan.left, check_machine(afterwards, project, resolution, false));
  }
  if (has_pip) {
    add_python_packages(*inventory.python, plan);
  }
  std::erase_if(plan.left, [](const Finding& finding) { return finding.severity != Severity::Error; });
  if (const auto with_conda =
          toolchain || conda ? std::nullopt : plan_toolchain(inventory, project, pins, {.conda = true})) {
    plan.left.push_back(
        {"installer-missing", plan.left.empty() ? Severity::Warning : Severity::Error,
         fmt::format("{} would help, and there is nothing to install it with", with_conda->packages.title),
         "there is no micromamba, mamba or conda on PATH; pip has only CUDA 13 and later",
         "get micromamba, which is one file and needs no root, and run `gpubuild fix` again"});
  }
  const std::optional<std::string> git = find_program("git", environment);
  for (const Submodule& submodule : empty_submodules(project.folder)) {
    if (git && !submodule.checkout.empty() && !submodule.address.empty()) {
      plan.actions.push_back(
          {"fetch",
           fmt::format("Fetch the submodule {} from {}", submodule.path, submodule.address),
           {*git, "-C", submodule.checkout, "submodule", "update", "--init", "--checkout", "--",
            submodule.listed_as}});
    }
  }
  return plan;
}

}  // namespace gpubuild::fix
