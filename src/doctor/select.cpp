#include "doctor/select.h"

#include "base/error.h"
#include "detect/detectors.h"
#include "env/shells.h"
#include "env/windows/cmd_script.h"
#include "env/windows/settings.h"
#include "model/inventory.h"
#include "platform/console.h"
#include "platform/files.h"
#include "project/project.h"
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
void activate_toolset(Selection& selection, const Host& host) {
  Resolution& resolution = selection.resolution;
  if (!resolution.toolchain || !resolution.toolchain->host.msvc || !selection.is_this_machine) {
    return;
  }
  if (auto activation = activate(*resolution.toolchain, host.environment, host.cache)) {
    selection.activation = std::move(*activation);
  } else {
    resolution.findings = {activation.error()};
    resolution.toolchain.reset();
  }
}

Finding vcvarsall_not_run() {
  return {"vcvarsall-not-run", Severity::Warning, "these settings lack the variables that vcvarsall.bat sets",
          "--machine describes another machine, where it cannot be run from here",
          "use --shell cmd, whose script calls it"};
}

std::string script_for(const std::string& shell, const Selection& selection, const Settings& settings,
                       bool to_file) {
  static const std::map<std::string, std::string (*)(const Settings&)> writers{
      {"sh", sh_script},
      {"fish", fish_script},
      {"powershell", powershell_script},
      {"github", github_env_lines},
      {"azure", azure_commands},
      {"cmake", cmake_script}};
  const Inventory& inventory = selection.inventory;
  if (shell == "cmd") {
    const std::string script = cmd_script(*selection.resolution.toolchain, inventory, selection.project);
    return !to_file && is_windows_console(Stream::Out) ? script : in_console_encoding(script);
  }
  const bool crosses = inventory.os == Os::Windows && (shell == "sh" || shell == "fish");
  return writers.at(shell)(crosses ? for_posix_shell(settings, inventory.subsystem) : settings);
}

}  // namespace

Inventory take_inventory(const Choice& choice, const Host& host) {
  if (choice.machine.empty()) {
    return detect({choice.cuda, choice.host_compiler, choice.python}, host.environment, host.cache);
  }
  Inventory inventory = parse_inventory(read_file(choice.machine, 16 << 20), choice.machine);
  if (choice.python == "none") {
    inventory.python.reset();
  } else if (!choice.python.empty() && (!inventory.python || inventory.python->path != choice.python)) {
    inventory.python = {
        .path = choice.python, .origins = {"--python"}, .problem = "is not in " + choice.machine};
  }
  return inventory;
}

Selection select_toolchain(const Choice& choice, const std::string& folder, const Host& host) {
  const Pins pins{choice.cuda, choice.host_compiler, pinned_archs(choice.arch), choice.msvc,
                  pinned_sdk(choice.sdk)};
  Selection selection{.project = scan_project(folder, choice.profile),
                      .pins = pins,
                      .is_this_machine = choice.machine.empty()};
  if (choice.torch_is_optional && selection.project.torch == TorchUse::Assumed) {
    selection.project.torch = TorchUse::Preferred;
  }
  selection.inventory = take_inventory(choice, host);
  selection.resolution = resolve(selection.inventory, selection.project, pins);
  if (!choice.skips_vcvarsall) {
    activate_toolset(selection, host);
  }
  return selection;
}

Settings settings_for(const Selection& selection, const Host& host) {
  if (!selection.resolution.toolchain) {
    return {};
  }
  const Toolchain& toolchain = *selection.resolution.toolchain;
  if (toolchain.os == Os::Windows) {
    return activated_settings(toolchain, selection.inventory, selection.project, selection.activation);
  }
  const Overlay overlay =
      selection.is_this_machine ? prepare_overlay(toolchain, host.cache.folder()) : without_links(toolchain);
  return make_settings(toolchain, overlay, selection.inventory.variables, selection.project);
}

Variables activated_environment(const Selection& selection, const Host& host) {
  return settings_for(selection, host).applied_to(host.environment);
}

Exported export_settings(const Choice& choice, const std::string& folder, const std::string& shell,
                         bool to_file, const Host& host) {
  const Selection selection = select_toolchain(choice, folder, host);
  Exported exported{selection.resolution.findings};
  if (!selection.resolution.toolchain) {
    return exported;
  }
  if (selection.inventory.os == Os::Windows && !selection.is_this_machine && shell != "cmd") {
    exported.findings.push_back(vcvarsall_not_run());
  }
  exported.settings = settings_for(selection, host);
  exported.script = shell == "json" ? "" : script_for(shell, selection, *exported.settings, to_file);
  return exported;
}

}  // namespace gpubuild
