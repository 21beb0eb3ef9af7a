#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "detect/detectors.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/windows_only.h"

// Windows SDKs 8.1, 10 and 11.
namespace gpubuild {
namespace {

std::vector<Lead> kit_roots(const Search& search) {
  std::vector<Lead> roots;
  const auto add = [&](const Strings& folders, const char* origin) {
    for (const std::string& folder : folders) {
      const std::string root = real_path(absolute_path(folder));
      if (is_absolute(folder) &&
          std::ranges::none_of(roots, [&](const Lead& r) { return same_path(r.path, root); })) {
        roots.push_back({root, origin});
      }
    }
  };
  for (const char* release : {"v10.0", "v8.1"}) {
    add(registry_values(std::string(R"(SOFTWARE\Microsoft\Microsoft SDKs\Windows\)") + release,
                        "InstallationFolder"),
        "registry");
  }
  for (const char* name : {"KitsRoot10", "KitsRoot81"}) {
    add(registry_values(R"(SOFTWARE\Microsoft\Windows Kits\Installed Roots)", name), "registry");
  }
  add(search.in_program_files("Windows Kits/10"), "standard location");
  add(search.in_program_files("Windows Kits/8.1"), "standard location");
  add({search.environment().get("WindowsSdkDir")}, "WindowsSdkDir");
  return roots;
}

// `parts` are the files and folders without which nothing builds.
WindowsSdk read_sdk(const Lead& root, const Version& version, const Strings& parts, const std::string& arch) {
  WindowsSdk sdk{.version = version, .root = root.path, .origins = {root.origin}};
  for (const std::string& part : parts) {
    if (sdk.problem.empty() && kind_of(join_path(root.path, part)) == FileKind::Missing) {
      sdk.problem = "lacks " + replace_all(part, "/", "\\");
    }
  }
  // Before 10.0.15063 all versions share one folder of programs.
  for (const std::string& bin : {"bin/" + arch, fmt::format("bin/{}/{}", version.str(), arch)}) {
    if (is_file(join_path(root.path, bin + "/rc.exe"))) {
      sdk.tools_dir = join_path(root.path, bin);
    }
  }
  return sdk;
}

}  // namespace

std::vector<WindowsSdk> detect_sdks(const Search& search) {
  const std::string arch = processor_family() == "aarch64" ? "arm64" : "x64";
  const std::vector<Lead> roots = kit_roots(search);
  const bool has_ucrt = std::ranges::any_of(
      roots, [](const Lead& root) { return !find_paths(root.path, "Include/*/ucrt").empty(); });
  std::vector<WindowsSdk> sdks;
  for (const Lead& root : roots) {
    for (const FolderEntry& entry : list_folder(join_path(root.path, "Include"))) {
      if (const std::optional<Version> version = Version::parse(entry.name)) {
        sdks.push_back(read_sdk(root, *version,
                                {fmt::format("Include/{}/um/windows.h", entry.name),
                                 fmt::format("Lib/{}/um/{}/kernel32.lib", entry.name, arch),
                                 fmt::format("Include/{}/ucrt", entry.name)},
                                arch));
      } else if (to_lower(entry.name) == "um") {
        WindowsSdk& sdk = sdks.emplace_back(read_sdk(
            root, {8, 1}, {"Include/um/windows.h", "Lib/winv6.3/um/" + arch + "/kernel32.lib"}, arch));
        sdk.problem =
            sdk.problem.empty() && !has_ucrt ? "lacks the Universal CRT of Windows Kits\\10" : sdk.problem;
      }
    }
  }
  std::ranges::stable_sort(sdks, std::greater(), &WindowsSdk::version);
  return sdks;
}

}  // namespace gpubuild
