#include "project/build_system.h"

namespace gpubuild {
namespace {

bool compiles_cuda(const ProjectBuild& build, const Script& script) {
  return build.has_cuda_sources &&
         (script.mentions_any_case("nvcc") || script.mentions(".cu") || !script.commands("include").empty() ||
          !script.commands("-include").empty());
}

bool links_torch(const Script& script) {
  return script.mentions("cpp_extension") || script.mentions("-ltorch");
}

}  // namespace

const BuildSystem& make_system() {
  static const BuildSystem system{.name = "make",
                                  .scripts = {"Makefile", "makefile", "GNUmakefile"},
                                  .language = Language::Make,
                                  .rank = 30,
                                  .tool = "make",
                                  .compiles_cuda = compiles_cuda,
                                  .links_torch = links_torch};
  return system;
}

}  // namespace gpubuild
