#include "resolve/windows/choices.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "detect/windows/msvc_paths.h"
#include "model/tool_names.h"
#include "model/windows_facts.h"
#include "resolve/pins.h"
#include "resolve/ranking.h"
#include "resolve/windows/toolsets.h"

namespace gpubuild {
namespace {

std::string label_of(const WindowsSdk& sdk) {
  return fmt::format("Windows SDK {} ({})", sdk.version.str(), sdk.root);
}

bool is_usable(const WindowsSdk& sdk, const Question& question) {
  return sdk.problem.empty() && meets_pin(sdk, question.pins.sdk);
}

Merits merits_of(const WindowsSdk& sdk, const HostCompiler& host, const Variables& variables) {
  const StudioRelease* series = windows_facts().studio_of_toolset(host.version);
  const Version newest = series != nullptr ? series->newest_sdk : Version();
  const bool suits = sdk.version.first(newest.size()) <= newest;
  return {merit(!sdk.tools_dir.empty(), "has rc.exe"),
          merit(suits, "is no newer than " + describe(host) + " can use"),
          merit(sdk.version == Version::leading(variables.get("WindowsSDKVersion")),
                "is named by WindowsSDKVersion"),
          {suits ? sdk.version : Version{-sdk.version.part(2)},
           suits ? "is newer" : "is nearer the toolset's age"}};
}

// Sets the SDK of the resolution's toolchain, and says why each other one lost.
void choose_sdk(Resolution& resolution, const Question& question) {
  Toolchain& toolchain = *resolution.toolchain;
  if (!needs_sdk(toolchain.host.version)) {
    return;
  }
  const auto merits = [&](const WindowsSdk& sdk) {
    return merits_of(sdk, toolchain.host, question.inventory.variables);
  };
  for (const WindowsSdk& sdk : question.inventory.sdks) {
    if (is_usable(sdk, question) && (!toolchain.sdk || outranks(merits(sdk), merits(*toolchain.sdk)))) {
      toolchain.sdk = sdk;
    }
  }
  for (const WindowsSdk& sdk : question.inventory.sdks) {
    if (!is_usable(sdk, question)) {
      resolution.rejected.push_back(
          {label_of(sdk), sdk.problem.empty() ? "does not match --sdk" : sdk.problem});
    } else if (label_of(sdk) != label_of(*toolchain.sdk)) {
      resolution.rejected.push_back({label_of(sdk), why_it_lost(merits(sdk), merits(*toolchain.sdk))});
    }
  }
  if (toolchain.sdk && toolchain.sdk->tools_dir.empty()) {
    resolution.findings.push_back({"windows-sdk-missing", Severity::Warning,
                                   "the Windows SDK has no rc.exe, without which CMake and some links fail",
                                   label_of(*toolchain.sdk), sdk_advice(question.inventory)});
  }
}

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

Conflicts sdk_conflicts(const Question& question) {
  const Inventory& inventory = question.inventory;
  const Version& pin = question.pins.sdk;
  const bool is_needed = std::ranges::any_of(inventory.compilers, [](const HostCompiler& compiler) {
    return compiler.msvc && needs_sdk(compiler.version);
  });
  if ((pin.empty() && !is_needed) ||
      std::ranges::any_of(inventory.sdks, [&](const WindowsSdk& sdk) { return is_usable(sdk, question); })) {
    return {};
  }
  Strings installed;
  for (const WindowsSdk& sdk : inventory.sdks) {
    installed.push_back("installed: " + label_of(sdk) +
                        (sdk.problem.empty() ? "" : ", which " + sdk.problem));
  }
  const std::string evidence = installed.empty() ? "none is installed" : join(installed, "\n");
  if (!pin.empty()) {
    return {{"pin-not-met", Part::Other, fmt::format("--sdk {} matches no complete Windows SDK", pin.str()),
             evidence, "name a complete one, or leave --sdk out"}};
  }
  return {{"windows-sdk-missing", Part::Other,
           "there is no complete Windows SDK, which holds MSVC's C library", evidence,
           sdk_advice(inventory)}};
}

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
