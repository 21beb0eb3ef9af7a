#include <fmt/format.h>

#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/windows_only.h"

namespace gpubuild {
namespace {

std::string behind_wrapper(const std::string& nvcc) {
  for (const std::string& named : files_named_by_script(nvcc)) {
    if (file_name(named) == "nvcc" && is_file(real_path(named) + ".profile")) {
      return real_path(named);
    }
  }
  return nvcc;
}

// The first of the folders that holds a file matching `marker`.
std::string folder_with(const std::string& root, const Strings& folders, const std::string& marker) {
  for (const std::string& folder : folders) {
    if (const Strings found = find_paths(root, folder + "/" + marker); !found.empty()) {
      return parent_of(found.front());
    }
  }
  return "";
}

void read_files(CudaToolkit& toolkit) {
  const std::string own = processor_family();
  const std::string target = "targets/" + (own == "aarch64" ? "sbsa" : own) + "-linux";
  toolkit.include_dir = folder_with(
      toolkit.root, {target + "/include", "targets/" + own + "-linux/include", "include"}, "cuda_runtime.h");
  const Strings library_folders{target + "/lib", "lib64", "lib/" + own + "-linux-gnu",
                                own == "aarch64" ? "lib/arm64" : "lib/x64", "lib"};
  for (const char* marker : {"libcudart_static.a", "cudart.lib", "cudart_static.lib", "libcudart.so*"}) {
    if (toolkit.library_dir.empty()) {
      toolkit.library_dir = folder_with(toolkit.root, library_folders, marker);
    }
  }
  if (host_os == Os::Windows) {
    toolkit.dll_dir = folder_with(toolkit.root, {"bin", "bin/x64", "bin/x86_64", "bin/arm64"}, "cudart*.dll");
  }
  if (toolkit.include_dir.empty()) {
    return;
  }
  // CUDA 8 keeps the limits one folder up.
  for (const char* name : {"crt/host_config.h", "host_config.h"}) {
    const std::string path = join_path(toolkit.include_dir, name);
    if (const std::optional<std::string> text = try_read(path)) {
      toolkit.limits = parse_host_config(*text);
      toolkit.limits.source = path;
      break;
    }
  }
  toolkit.noexcept_functions =
      parse_noexcept_functions(try_read(join_path(toolkit.include_dir, "crt/math_functions.h")).value_or(""));
  for (const char* header : {"cublas_v2.h", "cufft.h", "curand.h", "cusolverDn.h", "cusparse.h", "nvrtc.h"}) {
    if (is_file(join_path(toolkit.include_dir, header))) {
      toolkit.headers.emplace_back(header);
    }
  }
}

// nvcc's wheel does not pin these two, so pip pairs it with newer ones whose output its ptxas rejects.
std::string mismatched_wheel(const CudaToolkit& toolkit) {
  for (const std::string wheel : {"nvidia_nvvm-", "nvidia_cuda_crt-"}) {
    for (const std::string& record : find_paths(parent_of(parent_of(toolkit.root)), wheel + "*.dist-info")) {
      const Version version = Version::leading(after(file_name(record), "-"));
      if (version.first(2) > toolkit.version.first(2)) {
        return fmt::format("the wheel {} is {}, newer than nvcc", replace_all(before(wheel, "-"), "_", "-"),
                           version.str());
      }
    }
  }
  return "";
}

std::string problem_of(const CudaToolkit& toolkit) {
  if (toolkit.include_dir.empty()) {
    return "cuda_runtime.h is missing";
  }
  if (toolkit.library_dir.empty()) {
    return "the CUDA runtime library is missing";
  }
  return toolkit.layout == ToolkitLayout::Wheel ? mismatched_wheel(toolkit) : "";
}

// The root, layout and real nvcc behind a path that may be a link or a wrapper script. Runs nothing.
// `nvcc` is empty when the path is only a compiler cache's link.
CudaToolkit locate_toolkit(const std::string& nvcc) {
  CudaToolkit toolkit{.nvcc = behind_wrapper(real_path(nvcc))};
  if (file_name(toolkit.nvcc).contains("ccache")) {
    return {};
  }
  toolkit.root = parent_of(parent_of(toolkit.nvcc));
  if (toolkit.root.ends_with("/lib/nvidia-cuda-toolkit")) {
    // Debian and Ubuntu spread the toolkit over /usr.
    toolkit.layout = ToolkitLayout::Distribution;
    toolkit.root = parent_of(parent_of(toolkit.root));
    toolkit.nvcc = join_path(toolkit.root, "bin/nvcc");
  } else if (toolkit.root == "/usr") {
    toolkit.layout = ToolkitLayout::Distribution;
  } else if (is_folder(join_path(conda_prefix_of(toolkit.root), "conda-meta"))) {
    toolkit.layout = ToolkitLayout::Conda;
  } else if (file_name(parent_of(toolkit.root)) == "nvidia" && file_name(toolkit.root).starts_with("cu1")) {
    toolkit.layout = ToolkitLayout::Wheel;
  }
  return toolkit;
}

// Fills in the rest, from the toolkit's files and from nvcc.
void examine_toolkit(CudaToolkit& toolkit, const Search& search) {
  read_files(toolkit);
  const ProbeResult banner = search.probe(toolkit.nvcc, {"--version"});
  toolkit.version = Version::leading(after(after(banner.output, "release "), ", V"));
  if (toolkit.version.size() < 2) {
    toolkit.problem = "nvcc " + banner.no_version();
    return;
  }
  toolkit.archs = parse_nvcc_archs(search.probe(toolkit.nvcc, {"--help"}).output);
  toolkit.problem = problem_of(toolkit);
}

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

// Finds every nvcc. toolkit_files.cpp reads the toolkit around each.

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
