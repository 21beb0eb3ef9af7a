#include "resolve/sdk.h"

#include <fmt/format.h>

#include <algorithm>

#include "detect/windows_facts.h"
#include "resolve/pins.h"
#include "resolve/ranking.h"
#include "resolve/studio_installer.h"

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

}  // namespace gpubuild
