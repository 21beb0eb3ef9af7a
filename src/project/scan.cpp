#include "project/scan.h"

#include <algorithm>

#include "base/error.h"
#include "base/path.h"
#include "platform/files.h"
#include "project/builds.h"
#include "project/profiles.h"
#include "project/tree.h"

namespace gpubuild {
namespace {

bool mentions(const std::string& path, const Strings& markers) {
  const std::string text = try_read(path, 1 << 20).value_or("");
  return std::ranges::any_of(markers, [&](const std::string& marker) { return text.contains(marker); });
}

bool has_suffix(std::string_view name, const Strings& suffixes) {
  return std::ranges::any_of(suffixes,
                             [&](const std::string& suffix) { return to_lower(name).ends_with(suffix); });
}

// Importing torch is not enough: only what is compiled against it limits the toolchain.
bool builds_against_torch(const std::string& folder, const Strings& files, const Needs& needs) {
  const bool is_native = needs.build_system == BuildSystem::CMake || needs.build_system == BuildSystem::Make;
  const auto is_script = [&](const std::string& file) {
    return std::ranges::contains(needs.builds, file, &ProjectBuild::script);
  };
  return std::ranges::any_of(files, [&](const std::string& file) {
    const std::string path = join_path(folder, file);
    if (file_name(file) == "CMakeLists.txt") {
      // Lua's Torch has a package of the same name, which sets Torch_INSTALL_*.
      return (!is_native || is_script(file)) && mentions(path, {"(Torch ", "(Torch)"}) &&
             !mentions(path, {"Torch_INSTALL", "THC TH"});
    }
    // A native project's optional PyTorch binding is a build of its own.
    if (is_native) {
      return is_script(file) && mentions(path, {"cpp_extension", "-ltorch"});
    }
    if (has_suffix(file, {".py"})) {
      return mentions(path, {"cpp_extension", "torch.utils.ffi"});
    }
    return has_suffix(file, {".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp"}) &&
           mentions(path, {"<torch/", "<ATen/", "<THC/"});
  });
}

}  // namespace

Needs scan_project(const std::string& folder, const std::string& profile) {
  Needs needs{.profile = profile.empty() ? Profile() : load_profile(profile)};
  if (folder.empty()) {
    return needs;
  }
  if (!is_folder(folder)) {
    throw Error(folder + (kind_of(folder) == FileKind::Missing ? " does not exist" : " is not a folder"));
  }
  needs.folder = real_path(folder);
  if (profile.empty()) {
    needs.profile = recognize_profile(needs.folder);
  }
  const Strings files = project_files(needs.folder);
  needs.builds = find_builds(needs.folder, files);
  needs.build_system = needs.builds.empty() ? BuildSystem::None : needs.builds[0].system;
  needs.has_cuda_sources =
      std::ranges::any_of(files, [](const std::string& file) { return has_suffix(file, {".cu"}); });
  const bool uses_torch = !needs.profile.torch.empty() || builds_against_torch(needs.folder, files, needs);
  needs.torch = uses_torch ? TorchUse::Required : TorchUse::Unused;
  return needs;
}

}  // namespace gpubuild
