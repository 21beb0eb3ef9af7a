#include "detect/inventory.h"

#include <fmt/core.h>

namespace gpubuild {

std::vector<Gpu> Inventory::visible_gpus() const {
  std::vector<Gpu> visible = gpus;
  std::erase_if(visible, [](const Gpu& gpu) { return !gpu.visible; });
  return visible;
}

const Tool* Inventory::tool(std::string_view name) const {
  for (const Tool& candidate : tools) {
    if (candidate.name == name && candidate.problem.empty()) {
      return &candidate;
    }
  }
  return nullptr;
}

std::string_view name_of(CompilerKind kind) {
  switch (kind) {
    case CompilerKind::Gcc: return "gcc";
    case CompilerKind::Clang: return "clang";
    case CompilerKind::Msvc: break;
  }
  return "msvc";
}

std::string_view name_of(ToolkitLayout layout) {
  switch (layout) {
    case ToolkitLayout::Installer: return "installer";
    case ToolkitLayout::Distribution: return "distribution";
    case ToolkitLayout::Conda: return "conda";
    case ToolkitLayout::Wheel: break;
  }
  return "wheel";
}

std::string describe(const CudaToolkit& toolkit) {
  return std::string(trim("CUDA " + toolkit.version.str()));
}

std::string describe(const HostCompiler& compiler) {
  return std::string(trim(fmt::format("{} {}", name_of(compiler.kind), compiler.version.str())));
}

}  // namespace gpubuild
