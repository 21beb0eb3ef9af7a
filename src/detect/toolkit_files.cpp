#include "detect/toolkit_files.h"

#include <fmt/format.h>

#include "base/path.h"
#include "detect/headers.h"
#include "platform/files.h"
#include "platform/host.h"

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

}  // namespace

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

}  // namespace gpubuild
