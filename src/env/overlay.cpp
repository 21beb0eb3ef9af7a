#include "env/overlay.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quoting.h"
#include "model/tool_names.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/log.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

void link_programs(const CudaToolkit& cuda, const std::string& bin) {
  // conda's bin also holds Python and much else that must not come first on PATH.
  const Strings conda_programs{
      "__nvcc_device_query", "bin2c", "compute-sanitizer", "crt",    "cu++filt", "cudafe++", "cuobjdump",
      "fatbinary",           "nvcc",  "nvdisasm",          "nvlink", "nvprune",  "ptxas",    "tileiras"};
  const std::string real_bin = parent_of(cuda.nvcc);
  for (const FolderEntry& entry : list_folder(real_bin)) {
    if (cuda.layout != ToolkitLayout::Conda || std::ranges::contains(conda_programs, entry.name)) {
      make_link(join_path(bin, entry.name), join_path(real_bin, entry.name));
    }
  }
  if (cuda.layout == ToolkitLayout::Conda) {
    // nvcc reads the profile beside the path it was called by, and tells CMake that TOP is the toolkit.
    const std::string profile = replace_all(read_file(cuda.nvcc + ".profile"), "/../$(_TARGET_DIR_)", "/..");
    if (const std::string path = join_path(bin, "nvcc.profile"); try_read(path) != profile) {
      write_file(path, profile);
    }
  }
}

// Wheels ship libcudart.so.13 without the libcudart.so that -lcudart needs.
void link_libraries(const CudaToolkit& cuda, const std::string& folder) {
  if (cuda.layout != ToolkitLayout::Wheel) {
    make_link(folder, cuda.library_dir);
    return;
  }
  std::map<std::string, std::string> links;
  for (const FolderEntry& entry : list_folder(cuda.library_dir)) {
    links[entry.name] = entry.name;
    if (entry.name.contains(".so.")) {
      links.emplace(fmt::format("{}.so", before(entry.name, ".so.")), entry.name);
    }
  }
  for (const auto& [name, file] : links) {
    make_link(join_path(folder, name), join_path(cuda.library_dir, file));
  }
}

void link_toolkit(const CudaToolkit& cuda, Overlay& overlay) {
  if (cuda.layout == ToolkitLayout::Installer && is_plain_path(cuda.root)) {
    return;
  }
  const std::string root = join_path(overlay.home, fmt::format("cuda-{}-{}", cuda.version.first(2).str(),
                                                               hash_of(real_path(cuda.nvcc)).substr(0, 8)));
  overlay.program_folders = {join_path(root, "bin")};
  if (cuda.layout == ToolkitLayout::Distribution) {
    // Its nvcc is a script, which works through a link. Putting /usr/bin first would hide the user's Python.
    make_link(join_path(root, "bin/nvcc"), cuda.nvcc);
    return;
  }
  overlay.root = root;
  overlay.nvcc = join_path(root, "bin/nvcc");
  overlay.include_dir = join_path(root, "include");
  overlay.library_dir = join_path(root, "lib64");
  link_programs(cuda, join_path(root, "bin"));
  link_libraries(cuda, overlay.library_dir);
  make_link(overlay.include_dir, cuda.include_dir);
  make_link(join_path(root, "lib"), "lib64");
  make_link(join_path(root, "nvvm"), join_path(cuda.root, "nvvm"));
}

// Which compiler a script runs: when called directly, when called by nvcc, and to link objects.
struct Routes {
  std::string direct;
  std::string under_nvcc;
  std::string linker;
};

std::string script_text(const Routes& routes, const std::string& path_folder) {
  return fmt::format(
      "#!/bin/sh\n# "
      "{}\nwhen_called_directly={}\nwhen_called_by_nvcc={}\nwhen_linking={}\nfolder_on_path={}\n{}",
      // ccache knows a compiler by its file, which must therefore change when the real ones do.
      hash_of(file_stamp(routes.direct) + file_stamp(routes.under_nvcc)), quote_for_sh(routes.direct),
      quote_for_sh(routes.under_nvcc), quote_for_sh(routes.linker), quote_for_sh(path_folder),
      after(embedded_file("src/scripts/compiler.sh"), "\n"));
}

// Returns the script's path, or nothing for a driver that is not installed.
std::string write_script(const std::string& path, const Routes& routes, const std::string& path_folder) {
  if (routes.direct.empty() || routes.under_nvcc.empty() || routes.linker.empty()) {
    return "";
  }
  if (const std::string text = script_text(routes, path_folder); try_read(path) != text) {
    write_file(path, text);
  }
  make_executable(path);
  make_link(path + compiler_link_suffix, routes.direct);
  return path;
}

std::string driver_name(const HostCompiler& compiler, bool is_cxx) {
  if (compiler.kind == CompilerKind::Clang) {
    return is_cxx ? "clang++" : "clang";
  }
  return is_cxx ? "g++" : "gcc";
}

// Build scripts reach a compiler through CXX, as a bare g++, or by handing either to nvcc's -ccbin. Where one
// of those would miss the chosen compiler, writes scripts that lead to it and points the overlay at them.
void add_compiler_scripts(const Toolchain& toolchain, Overlay& overlay) {
  const HostCompiler& host = toolchain.host;
  const HostCompiler& own = toolchain.cxx_compiler();
  overlay.cxx_by_name = host.kind == CompilerKind::Clang && toolchain.torch;
  const bool is_default = !toolchain.cxx && std::ranges::contains(host.origins, origin_default);
  const bool hides_paths = toolchain.cxx || overlay.cxx_by_name || !is_plain_path(host.path);
  if (is_default && !hides_paths) {
    return;
  }
  const std::string home = join_path(overlay.home, hash_of(host.path + "\n" + own.path).substr(0, 12));
  const std::string folder = join_path(home, compiler_overlay_name);
  overlay.program_folders.push_back(folder);
  for (const bool is_cxx : {false, true}) {
    const std::string& for_cuda = is_cxx ? host.path : host.c_path;
    const std::string& for_rest = is_cxx ? own.path : own.c_path;
    const Routes routes{for_rest, for_cuda, for_rest};
    write_script(join_path(folder, is_cxx ? "c++" : "cc"), routes, folder);
    const std::string script = write_script(join_path(folder, driver_name(own, is_cxx)), routes, folder);
    if (own.kind == CompilerKind::Clang) {
      // A script that says g++ may pass flags that only gcc knows.
      const std::string gcc = is_cxx ? "g++" : "gcc";
      write_script(join_path(folder, gcc), {gcc, for_cuda, gcc}, folder);
    }
    if (hides_paths && !script.empty()) {
      (is_cxx ? overlay.cxx : overlay.cc) = script;
    }
    if (toolchain.cxx) {
      const std::string path =
          fmt::format("{}/nvcc/{}/{}", home, compiler_overlay_name, driver_name(host, is_cxx));
      overlay.host_cxx = write_script(path, {for_cuda, for_cuda, for_rest}, folder);
    } else {
      overlay.host_cxx = overlay.cxx;
    }
  }
}

Overlay link_under(const std::string& folder, const Toolchain& toolchain) {
  Overlay overlay = without_links(toolchain);
  overlay.home = join_path(folder, "toolchains");
  link_toolkit(toolchain.cuda, overlay);
  add_compiler_scripts(toolchain, overlay);
  if (try_read(toolchain.cuda.nvcc, 2) == "#!") {
    overlay.nvcc_script = try_read(toolchain.cuda.nvcc, 1 << 16).value_or("");
  }
  return overlay;
}

}  // namespace

Overlay without_links(const Toolchain& toolchain) {
  const CudaToolkit& cuda = toolchain.cuda;
  return {.root = cuda.root,
          .nvcc = cuda.nvcc,
          .include_dir = cuda.include_dir,
          .library_dir = cuda.library_dir,
          .host_cxx = toolchain.host.path,
          .cxx = toolchain.cxx_compiler().path,
          .cc = toolchain.cxx_compiler().c_path,
          .program_folders =
              cuda.layout == ToolkitLayout::Distribution ? Strings() : Strings{parent_of(cuda.nvcc)}};
}

Overlay prepare_overlay(const Toolchain& toolchain, const std::string& cache_folder) {
  if (!cache_folder.empty() && is_plain_path(cache_folder)) {
    try {
      return link_under(cache_folder, toolchain);
    } catch (const Error& error) {
      log::detail(error.what());
    }
  }
  return link_under(private_temp_folder(), toolchain);
}

}  // namespace gpubuild
