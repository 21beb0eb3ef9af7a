#include <fmt/format.h>

#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/toolkit_files.h"
#include "platform/files.h"
#include "platform/registry.h"

// Finds every nvcc. toolkit_files.cpp reads the toolkit around each.
namespace gpubuild {
namespace {

class ToolkitFinder {
 public:
  explicit ToolkitFinder(const Search& search)
      : search_(search), nvcc_(fmt::format("nvcc{}", program_suffix(search.environment().os()))) {}

  // What the user wrote: a root or nvcc itself. A root keeps their spelling.
  void add_named(const std::string& value, const std::string& origin) {
    const std::string path = is_folder(value) ? absolute_path(value) : search_.locate(value);
    if (!is_folder(path)) {
      if (to_lower(file_name(path)).starts_with("nvcc")) {
        add_nvcc(path, origin);
      }
      return;
    }
    CudaToolkit* toolkit = add_root(path, origin);
    if (toolkit != nullptr && toolkit->origins.size() == 1 && real_path(path) == toolkit->root) {
      spellings_[toolkit->nvcc] = path;
    }
  }

  void add_path() {
    bool first = true;
    for (const std::string& folder : search_.path_folders()) {
      if (add_nvcc(join_path(folder, nvcc_), first ? origin_default : "PATH") != nullptr) {
        first = false;
      }
    }
  }

  void add_python(const Python& python) {
    if (is_folder(join_path(python.prefix, "conda-meta"))) {
      add_root(python.prefix, origin_python);
    }
    for (const std::string& site : python.site_dirs) {
      for (const std::string& root : find_paths(site, "nvidia/cu*")) {
        add_root(root, origin_python);
      }
    }
  }

  void add_windows_installs() {
    const std::string key = R"(SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)";
    for (const std::string& release : registry_subkeys(key)) {
      for (const std::string& root : registry_values(key + "\\" + release, "InstallDir")) {
        add_root(root, "registry");
      }
    }
    for (const auto& [name, root] : search_.environment()) {
      if (to_upper(name).starts_with("CUDA_PATH_V") && is_absolute(root)) {
        add_root(root, name);
      }
    }
    for (const std::string& root : search_.in_program_files("NVIDIA GPU Computing Toolkit/CUDA/v*")) {
      add_root(root, "standard location");
    }
  }

  void add_linux_installs() {
    for (const char* pattern : {"usr/local/cuda*", "opt/cuda*", "opt/nvidia/cuda*",
                                "opt/nvidia/hpc_sdk/*/*/cuda/*", "usr/lib/nvidia-cuda-toolkit"}) {
      for (const std::string& root : find_paths(search_.system_path(""), pattern)) {
        add_root(root, "standard location");
      }
    }
  }

  void add_standard_locations() {
    search_.environment().os() == Os::Windows ? add_windows_installs() : add_linux_installs();
    for (const Lead& prefix : search_.conda_prefixes()) {
      add_root(prefix.path, prefix.origin);
    }
  }

  std::vector<CudaToolkit> examined() {
    parallel_for(found_.size(), probe_threads, [&](std::size_t i) { examine_toolkit(found_[i], search_); });
    for (CudaToolkit& toolkit : found_) {
      if (const auto spelling = spellings_.find(toolkit.nvcc); spelling != spellings_.end()) {
        toolkit.nvcc = spelling->second + toolkit.nvcc.substr(toolkit.root.size());
        toolkit.root = spelling->second;
      }
    }
    return std::move(found_);
  }

 private:
  CudaToolkit* add_root(const std::string& root, const std::string& origin) {
    CudaToolkit* toolkit = add_nvcc(join_path(root, "bin/" + nvcc_), origin);
    // On Windows, conda keeps what is not Python under Library.
    return toolkit != nullptr ? toolkit : add_nvcc(join_path(root, "Library/bin/" + nvcc_), origin);
  }

  CudaToolkit* add_nvcc(const std::string& path, const std::string& origin) {
    if (!is_program(path)) {
      return nullptr;
    }
    CudaToolkit located = locate_toolkit(path);
    if (located.nvcc.empty()) {
      return nullptr;
    }
    auto known =
        std::ranges::find_if(found_, [&](const CudaToolkit& t) { return same_path(t.nvcc, located.nvcc); });
    CudaToolkit& toolkit = known != found_.end() ? *known : found_.emplace_back(std::move(located));
    if (origin != origin_other_conda || toolkit.origins.empty()) {
      add_once(toolkit.origins, origin);
    }
    return &toolkit;
  }

  const Search& search_;
  std::string nvcc_;
  std::vector<CudaToolkit> found_;
  std::map<std::string, std::string> spellings_;
};

}  // namespace

std::vector<CudaToolkit> detect_toolkits(const std::string& hint, const std::optional<Python>& python,
                                         const Search& search) {
  ToolkitFinder finder(search);
  if (!Version::parse(hint)) {
    finder.add_named(hint, "--cuda");
  }
  for (const std::string& name : toolkit_variables()) {
    finder.add_named(unquoted(search.environment(), name), name);
  }
  finder.add_path();
  if (python) {
    finder.add_python(*python);
  }
  finder.add_standard_locations();
  return finder.examined();
}

}  // namespace gpubuild
