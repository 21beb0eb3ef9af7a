#include "resolve/windows/toolsets.h"

#include <fmt/format.h>

#include "base/path.h"
#include "model/windows_facts.h"
#include "resolve/constraints.h"

namespace gpubuild {
namespace {

// 1939 gives "14.39".
std::string toolset_of(int number) {
  return Version{(number / 100) - (number < 1900 ? 6 : 5), number % 100}.str();
}

bool has_stl_header(const HostCompiler& compiler) {
  return compiler.msvc && (!compiler.msvc->stl_header.empty() || !compiler.msvc->min_cuda.empty());
}

Version stl_floor(const HostCompiler& compiler) {
  if (has_stl_header(compiler)) {
    return compiler.msvc->min_cuda;
  }
  for (const StlFloor& floor : windows_facts().stl_floors) {
    if (floor.msvc.admits(compiler.version)) {
      return floor.cuda;
    }
  }
  return {};
}

bool is_below(const Version& cuda, const Version& floor) {
  return cuda < floor.first(cuda.size());
}

// The first release that passes both gates; empty if none is known.
Version oldest_cuda_for(const HostCompiler& compiler) {
  for (const CudaRelease& release : compatibility().releases) {
    if (msc_ver(compiler.version) <= release.max_msvc && !is_below(release.cuda, stl_floor(compiler))) {
      return release.cuda;
    }
  }
  return {};
}

// When PyTorch holds the toolkit to an older major version, a newer toolkit alone is no way out.
std::string move_with_torch(const Version& cuda, const Question& question) {
  return question.torch != nullptr && cuda.first(1) > question.torch->cuda.first(1)
             ? fmt::format("install CUDA {} or later, and a PyTorch built with it", cuda.str())
             : "";
}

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

Conflicts toolset_conflicts(const CudaToolkit& toolkit, const HostCompiler& compiler,
                            const Question& question) {
  const HostLimits& limits = toolkit.limits;
  const CudaRelease* release = compatibility().release(toolkit.version);
  const int number = msc_ver(compiler.version);
  const int oldest = limits.min_msvc.value_or(release != nullptr ? release->min_msvc : number);
  const int newest = limits.max_msvc.value_or(release != nullptr ? release->max_msvc : number);
  const std::string source =
      limits.max_msvc ? "the limit is in " + limits.source : "that is the release's documented limit";
  const Version floor = stl_floor(compiler);
  const bool stl_refuses = !toolkit.version.empty() && is_below(toolkit.version, floor);
  if (number < oldest) {
    return {{"msvc-too-old", Part::Compiler,
             fmt::format("{} is too old for {}, which needs MSVC {} or later", describe(compiler),
                         describe(toolkit), toolset_of(oldest)),
             source}};
  }
  if (number > newest) {
    const Version cuda = oldest_cuda_for(compiler);
    return {
        {"msvc-too-new", Part::Compiler,
         fmt::format("{} is too new for {}, which accepts MSVC up to {}", describe(compiler),
                     describe(toolkit), toolset_of(newest)),
         source + (cuda.empty() ? "" : "\nthis toolset needs CUDA " + cuda.str() + " or later") +
             (stl_refuses ? "\n-allow-unsupported-compiler would end in its standard library's STL1002" : ""),
         move_with_torch(cuda, question)}};
  }
  if (stl_refuses) {
    return {{"msvc-stl-needs-newer-cuda", Part::Compiler,
             fmt::format("the standard library of {} refuses {}: it needs CUDA {} or later",
                         describe(compiler), describe(toolkit), floor.str()),
             has_stl_header(compiler) ? "the limit (STL1002) is in " + compiler.msvc->stl_header
                                      : "that is the toolset's known limit (STL1002)",
             move_with_torch(floor, question)}};
  }
  if (!question.pins.sdk.empty() && !needs_sdk(compiler.version)) {
    return {{"pin-not-met", Part::Other,
             describe(compiler) + " brings its own SDK, so --sdk cannot choose one", "", "leave out --sdk"}};
  }
  return {};
}

Conflict no_toolset(const Inventory& inventory) {
  Strings evidence;
  for (const VisualStudio& studio : inventory.studios) {
    evidence.push_back(fmt::format("{} ({}): {}", describe(studio), studio.root,
                                   studio.problem.empty() ? "it has no C++ tools" : studio.problem));
  }
  if (evidence.empty()) {
    evidence.emplace_back(
        "vswhere, the installer's records, the registry and Program Files show no Visual Studio");
  }
  evidence.emplace_back(
      "MinGW, Visual Studio Code and the Visual C++ Redistributable cannot stand in for it");
  return {"msvc-not-installed", Part::Compiler, "no MSVC compiler was found", join(evidence, "\n")};
}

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
