#include "resolve/studio_installer.h"

#include <fmt/format.h>

#include "base/path.h"
#include "detect/windows_facts.h"
#include "resolve/constraints.h"

namespace gpubuild {
namespace {

constexpr int first_with_installer = 15;

std::string installer_command(std::string_view verb, const VisualStudio& studio, const Variables& variables) {
  const std::string folder = variables.get("ProgramFiles(x86)");
  return fmt::format(R"("{}" {} --installPath "{}")",
                     join_path(folder.empty() ? R"(C:\Program Files (x86))" : folder,
                               "Microsoft Visual Studio/Installer/setup.exe"),
                     verb, studio.root);
}

// An installation that is known by its folder alone is taken to be up to date.
bool offers(const VisualStudio& studio, const Component& component) {
  const Version& version = studio.version;
  return studio.problem.empty() && version.part(0) >= first_with_installer &&
         component.studio.admits(version.size() > 1 ? version : Version{version.part(0), 99});
}

std::string adding(std::string_view what, const Component& component, const Inventory& inventory) {
  for (const VisualStudio& studio : inventory.studios) {
    if (offers(studio, component)) {
      return fmt::format("add {} to {}, in an administrator's cmd:\n  {} --add {} --passive", what,
                         describe(studio), installer_command("modify", studio, inventory.variables),
                         component.id);
    }
  }
  return "";
}

std::string installing(std::string_view what, const Component& component) {
  const BuildToolsPackage& package = windows_facts().build_tools;
  return component.studio.admits(package.version)
             ? fmt::format("install the Build Tools with {}:\n  {}", what,
                           replace_all(package.command, "{}", component.id))
             : "";
}

// The first component that can be added to what is installed, else the first that comes with the Build Tools.
std::string advice_for(const std::vector<Component>& components, const Inventory& inventory) {
  for (const bool adds : {true, false}) {
    for (const Component& component : components) {
      const std::string what =
          component.toolset.empty() ? "a Windows SDK" : "MSVC " + component.toolset.str();
      if (std::string advice = adds ? adding(what, component, inventory) : installing(what, component);
          !advice.empty()) {
        return advice;
      }
    }
  }
  return "";
}

}  // namespace

std::string toolset_advice(const CudaToolkit& toolkit, const Question& question) {
  std::vector<Component> fitting = windows_facts().components;
  std::erase_if(fitting, [&](const Component& component) {
    return !pair_conflicts(toolkit, {.kind = CompilerKind::Msvc, .version = component.toolset}, question)
                .empty();
  });
  return advice_for(fitting, question.inventory);
}

std::string sdk_advice(const Inventory& inventory) {
  return advice_for(windows_facts().sdk_components, inventory);
}

std::string repair_command(const VisualStudio& studio, const Variables& variables) {
  return studio.version.part(0) < first_with_installer
             ? "repair " + describe(studio) + " from Windows' list of installed apps"
             : "repair it, in an administrator's cmd:\n  " + installer_command("repair", studio, variables) +
                   " --passive";
}

}  // namespace gpubuild
