#include "project/scan.h"

#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "platform/files.h"
#include "project/profiles.h"
#include "project/tree.h"

namespace gpubuild {
namespace {

bool mentions(const std::string& path, const Strings& markers) {
  const std::string text = try_read(path, 1 << 20).value_or("");
  return std::ranges::any_of(markers, [&](const std::string& marker) { return contains(text, marker); });
}

bool has_suffix(std::string_view name, const Strings& suffixes) {
  return std::ranges::any_of(suffixes,
                             [&](const std::string& suffix) { return to_lower(name).ends_with(suffix); });
}

// Importing torch is not enough: only what is compiled against it limits the toolchain.
bool builds_against_torch(const std::string& folder, const Strings& files, BuildSystem system) {
  const bool is_native = system == BuildSystem::CMake || system == BuildSystem::Make;
  return std::ranges::any_of(files, [&](const std::string& file) {
    const std::string path = join_path(folder, file);
    if (file_name(file) == "CMakeLists.txt") {
      return (!is_native || !contains(file, "/")) && mentions(path, {"(Torch ", "(Torch)"});
    }
    // A native project's optional PyTorch binding is a build of its own.
    if (is_native) {
      return file == "Makefile" && mentions(path, {"cpp_extension", "-ltorch"});
    }
    if (has_suffix(file, {".py"})) {
      return mentions(path, {"cpp_extension", "torch.utils.ffi"});
    }
    return has_suffix(file, {".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp"}) &&
           mentions(path, {"<torch/", "<ATen/", "<THC/"});
  });
}

BuildSystem build_system_of(const Strings& files) {
  if (has(files, "setup.py")) {
    return BuildSystem::Setuptools;
  }
  if (has(files, "CMakeLists.txt")) {
    return BuildSystem::CMake;
  }
  return has(files, "Makefile") || has(files, "makefile") ? BuildSystem::Make : BuildSystem::None;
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
  needs.build_system = build_system_of(files);
  needs.has_cuda_sources =
      std::ranges::any_of(files, [](const std::string& file) { return has_suffix(file, {".cu"}); });
  const bool uses_torch =
      !needs.profile.torch.empty() || builds_against_torch(needs.folder, files, needs.build_system);
  needs.torch = uses_torch ? TorchUse::Required : TorchUse::Unused;
  return needs;
}

}  // namespace gpubuild
