#include "resolve/windows_choices.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "detect/msvc_paths.h"
#include "detect/variable_names.h"
#include "detect/windows_facts.h"
#include "resolve/sdk.h"
#include "resolve/studio_installer.h"

namespace gpubuild {
namespace {

// Why CMake cannot build with this Visual Studio's own generator; nothing if it can.
std::optional<Finding> generator_obstacle(const Toolchain& toolchain, const Inventory& inventory) {
  const CudaToolkit& cuda = toolchain.cuda;
  const VisualStudio studio = toolchain.studio.value_or(VisualStudio());
  const StudioRelease* release = windows_facts().studio(studio.version);
  if (cuda.layout != ToolkitLayout::Installer ||
      !std::ranges::contains(studio.cuda_integrations, cuda.version.first(2))) {
    return Finding{
        "vs-cuda-integration-missing", Severity::Note,
        fmt::format("CMake will use Ninja: {} lacks the MSBuild files of {}", describe(studio),
                    describe(cuda)),
        fmt::format("its BuildCustomizations folder has no CUDA {}.props for {}", cuda.version.first(2).str(),
                    cuda.root),
        cuda.layout == ToolkitLayout::Installer
            ? "only a .vcxproj or a Visual Studio generator needs them: copy them there from " +
                  join_path(cuda.root, "extras/visual_studio_integration/MSBuildExtensions")
            : "only a .vcxproj or a Visual Studio generator needs them; NVIDIA's installer brings them"};
  }
  const Tool* cmake = inventory.tool("cmake");
  if (release == nullptr || windows_facts().studio_of_toolset(toolchain.host.version) == nullptr ||
      studio.incomplete || (cmake != nullptr && !release->cmake.admits(cmake->version))) {
    return Finding{
        "cmake-generator-missing", Severity::Note,
        fmt::format("CMake will use Ninja: it has no generator that works with this {}", describe(studio)),
        cmake != nullptr ? fmt::format("{} is {}", cmake->path, cmake->version.str()) : ""};
  }
  return std::nullopt;
}

void choose_generator(Resolution& resolution, const Inventory& inventory) {
  Toolchain& toolchain = *resolution.toolchain;
  const std::string wanted = unquoted(inventory.variables, "CMAKE_GENERATOR");
  if (wanted.starts_with("Ninja") || wanted.starts_with("NMake")) {
    toolchain.cmake_generator = wanted;
    return;
  }
  std::optional<Finding> remark = generator_obstacle(toolchain, inventory);
  const StudioRelease* release = remark ? nullptr : windows_facts().studio(toolchain.studio->version);
  toolchain.cmake_generator =
      remark ? "Ninja" : fmt::format("Visual Studio {} {}", release->major, release->year);
  if (!wanted.empty() && !wanted.starts_with(toolchain.cmake_generator)) {
    remark = remark.value_or(
        Finding{.id = "variable-replaced",
                .message = "CMake will use " + toolchain.cmake_generator + ", which has the toolset",
                .fix = "unset CMAKE_GENERATOR, or set it to Ninja"});
    remark->severity = Severity::Warning;
    remark->evidence = trim(remark->evidence + "\nthis replaces CMAKE_GENERATOR=" + wanted);
  }
  if (remark) {
    resolution.findings.push_back(*remark);
  }
}

// What shows that a build without the settings would get a 32-bit compiler; empty if nothing does.
std::string sign_of_32_bits(const Variables& variables) {
  if (to_lower(variables.get("VSCMD_ARG_TGT_ARCH")) == "x86") {
    return "this is a 32-bit developer prompt: VSCMD_ARG_TGT_ARCH=x86";
  }
  for (const std::string& name : compiler_variables()) {
    if (const std::string cl = compiler_named_by(name, unquoted(variables, name)); targets_x86(cl)) {
      return fmt::format("{} names {}", name, cl);
    }
  }
  for (const std::string& folder : variables.list("PATH")) {
    if (!vc_folder_of(folder).empty() && to_lower(folder).contains("\\bin")) {
      return targets_x86(folder) ? "the first cl.exe on PATH is in " + folder : "";
    }
  }
  return "";
}

void remark_on_studio(const VisualStudio& studio, const Variables& variables, Findings& findings) {
  if (studio.incomplete) {
    findings.push_back(
        {"visual-studio-incomplete", Severity::Warning,
         fmt::format("the installation of {} did not finish, so parts may be missing", describe(studio)),
         studio.root, repair_command(studio, variables)});
  } else if (studio.awaits_reboot) {
    findings.push_back({"visual-studio-incomplete", Severity::Warning,
                        fmt::format("{} waits for a restart to finish its installation", describe(studio)),
                        studio.root, "restart Windows"});
  }
}

}  // namespace

void complete_for_windows(Resolution& resolution, const Question& question) {
  const Inventory& inventory = question.inventory;
  if (const VisualStudio* studio = inventory.studio_of(resolution.toolchain->host)) {
    resolution.toolchain->studio = *studio;
    remark_on_studio(*studio, inventory.variables, resolution.findings);
  }
  choose_sdk(resolution, question);
  choose_generator(resolution, inventory);
  if (const std::string sign = sign_of_32_bits(inventory.variables); !sign.empty()) {
    resolution.findings.push_back({"msvc-32bit-host", Severity::Warning,
                                   "the 32-bit cl.exe is replaced: nvcc needs the 64-bit one", sign,
                                   "for builds without gpubuild, use the x64 Native Tools prompt; delete any "
                                   "build folder made from here"});
  }
}

}  // namespace gpubuild
