#include "detect/inventory.h"

#include <fmt/format.h>

#include "base/path.h"
#include "detect/windows_facts.h"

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

const VisualStudio* Inventory::studio_of(const HostCompiler& compiler) const {
  for (const VisualStudio& studio : studios) {
    if (compiler.msvc && same_path(studio.root, compiler.msvc->instance)) {
      return &studio;
    }
  }
  return nullptr;
}

std::string_view name_of(Subsystem subsystem) {
  switch (subsystem) {
    case Subsystem::Wsl: return "wsl";
    case Subsystem::Cygwin: return "cygwin";
    case Subsystem::Msys: return "msys2";
    case Subsystem::None: break;
  }
  return "none";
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

std::string scripts_folder(const Python& python) {
  return is_windows_path(python.path) ? join_path(python.prefix, "Scripts") : parent_of(python.path);
}

std::string conda_prefix_of(const std::string& root) {
  return is_windows_path(root) && to_lower(file_name(root)) == "library" ? parent_of(root) : root;
}

std::string describe(const CudaToolkit& toolkit) {
  return std::string(trim("CUDA " + toolkit.version.str()));
}

std::string describe(const HostCompiler& compiler) {
  const std::string_view kind = compiler.kind == CompilerKind::Msvc ? "MSVC" : name_of(compiler.kind);
  return std::string(trim(fmt::format("{} {}", kind, compiler.version.str())));
}

std::string describe(const VisualStudio& studio) {
  const StudioRelease* release = windows_facts().studio(studio.version);
  Strings words{"Visual Studio",
                release != nullptr ? std::to_string(release->year) : studio.version.first(1).str(),
                studio.edition, studio.preview ? "(preview)" : ""};
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace gpubuild
