#include <algorithm>

#include "project/build_system.h"

namespace gpubuild {
namespace {

bool compiles_cuda(const ProjectBuild& build, const Script& script) {
  return build.has_cuda_sources && (build.prefix().empty() || !script.commands("project").empty() ||
                                    !script.commands("cmake_minimum_required").empty());
}

// Lua's Torch has a package of the same name, which sets Torch_INSTALL_* and has TH.
bool links_torch(const Script& script) {
  const auto finds_torch = [](const Script::Statement& find) {
    return find.words.size() > 1 && find.words[1] == "Torch";
  };
  const auto links_lua_torch = [](const Script::Statement& any) {
    return std::ranges::contains(any.words, "THC") && std::ranges::contains(any.words, "TH");
  };
  return (std::ranges::any_of(script.commands("find_package"), finds_torch) &&
          !script.mentions("Torch_INSTALL") && std::ranges::none_of(script.statements(), links_lua_torch));
}

Requirements requirements(const Script& script) {
  Requirements found;
  for (const Script::Statement& find : script.commands("find_package")) {
    if (!find.is_conditional && std::ranges::contains(find.words, "required", to_lower)) {
      found.cmake_packages.emplace(to_lower(find.words[1]), find.line);
    }
  }
  return found;
}

}  // namespace

const BuildSystem& cmake_system() {
  static const BuildSystem system{.name = "cmake",
                                  .scripts = {"CMakeLists.txt"},
                                  .language = Language::CMake,
                                  .rank = 20,
                                  .tool = "cmake",
                                  .compiles_cuda = compiles_cuda,
                                  .links_torch = links_torch,
                                  .requirements = requirements};
  return system;
}

}  // namespace gpubuild
