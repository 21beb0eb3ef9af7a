#include "cli/selection.h"

#include "base/error.h"
#include "base/log.h"
#include "cli/pins.h"
#include "detect/detect.h"
#include "detect/inventory_json.h"
#include "env/windows_settings.h"
#include "platform/files.h"
#include "project/scan.h"
#include "report/findings_text.h"
#include "resolve/resolve.h"

namespace gpubuild {
namespace {

Archs pinned_archs(const std::string& text) {
  const std::optional<Archs> archs = text.empty() ? Archs() : parse_archs(text);
  if (!archs) {
    throw Error("--arch " + text + " is not a list of architectures such as 8.6,9.0+PTX");
  }
  return *archs;
}

Version pinned_sdk(const std::string& text) {
  // WindowsSDKVersion ends in a backslash.
  const std::optional<Version> version = text.empty() ? Version() : Version::parse(before(text, "\\"));
  if (!version) {
    throw Error("--sdk " + text + " is not a version such as 10.0.22621.0");
  }
  return *version;
}

// A toolset whose vcvarsall.bat fails is no toolchain.
void activate_toolset(Selection& selection, const Context& context) {
  Resolution& resolution = selection.resolution;
  if (!resolution.toolchain || !resolution.toolchain->host.msvc || !selection.is_this_machine) {
    return;
  }
  if (auto activation = activate(*resolution.toolchain, context.environment, context.cache)) {
    selection.activation = std::move(*activation);
  } else {
    resolution.findings = {activation.error()};
    resolution.toolchain.reset();
  }
}

void refuse_other_machine(bool is_this_machine) {
  if (!is_this_machine) {
    throw Error("--machine describes another machine, where nothing can be run from here");
  }
}

}  // namespace

std::vector<Flag> ChoiceOptions::flags() {
  return {
      {"--cuda", "VERSION|ROOT", "Use this CUDA toolkit", &cuda},
      {"--host-compiler", "VERSION|PATH", "Use this host compiler: 12, clang, gcc-12 or a path",
       &host_compiler},
      {"--msvc", "TOOLSET", "Use this MSVC toolset: 14.38, v142 or 2019", &msvc},
      {"--sdk", "VERSION", "Use this Windows SDK", &sdk},
      {"--python", "PATH|none", "Use this Python and its PyTorch", &python},
      {"--arch", "LIST", "Compile for these GPU architectures: 8.6,9.0+PTX", &arch},
      {"--profile", "NAME|FILE", "Use this profile for the project", &profile},
      {"--machine", "FILE", "Judge a saved `detect --json` instead of this machine", &machine},
  };
}

Inventory take_inventory(const ChoiceOptions& options, const Context& context) {
  if (options.machine.empty()) {
    return detect({options.cuda, options.host_compiler, options.python}, context.environment, context.cache);
  }
  Inventory inventory = parse_inventory(read_file(options.machine, 16 << 20), options.machine);
  if (options.python == "none") {
    inventory.python.reset();
  } else if (!options.python.empty() && (!inventory.python || inventory.python->path != options.python)) {
    inventory.python = {
        .path = options.python, .origins = {"--python"}, .problem = "is not in " + options.machine};
  }
  return inventory;
}

Pins pins_from(const ChoiceOptions& options) {
  return {options.cuda, options.host_compiler, pinned_archs(options.arch), options.msvc,
          pinned_sdk(options.sdk)};
}

Selection select_toolchain(const ChoiceOptions& options, const std::string& project, const Context& context) {
  const Pins pins = pins_from(options);
  Selection selection{.needs = scan_project(project, options.profile),
                      .is_this_machine = options.machine.empty()};
  if (options.torch_is_optional && selection.needs.torch == TorchUse::Assumed) {
    selection.needs.torch = TorchUse::Preferred;
  }
  selection.inventory = take_inventory(options, context);
  selection.resolution = resolve(selection.inventory, selection.needs, pins);
  if (!options.skips_vcvarsall) {
    activate_toolset(selection, context);
  }
  return selection;
}

void require_this_machine(const ChoiceOptions& options) {
  refuse_other_machine(options.machine.empty());
}

void report_aside(Findings findings, const Context& context) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.severity == Severity::Note ? !context.verbose
                                              : finding.severity == Severity::Warning && context.quiet;
  });
  if (const std::string text = findings_text(findings, {}); !text.empty()) {
    log::error(trim(text));
  }
}

Settings settings_for(const Selection& selection, const Context& context) {
  const Toolchain& toolchain = selection.resolution.toolchain.value();
  if (toolchain.os == Os::Windows) {
    return activated_settings(toolchain, selection.inventory, selection.needs, selection.activation);
  }
  const Overlay overlay = selection.is_this_machine ? prepare_overlay(toolchain, context.cache.folder())
                                                    : without_links(toolchain);
  return make_settings(toolchain, overlay, selection.inventory.variables, selection.needs);
}

Variables activated_environment(const Selection& selection, const Context& context) {
  refuse_other_machine(selection.is_this_machine);
  return selection.resolution.toolchain ? settings_for(selection, context).applied_to(context.environment)
                                        : context.environment;
}

}  // namespace gpubuild
