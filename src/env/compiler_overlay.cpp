#include "env/compiler_overlay.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quoting.h"
#include "detect/compiler_names.h"
#include "platform/files.h"
#include "platform/writing.h"

namespace gpubuild {
namespace {

// Which compiler a script runs: when called directly, when called by nvcc, and to link objects.
struct Routes {
  std::string direct;
  std::string under_nvcc;
  std::string linker;
};

std::string script_text(const Routes& routes, const std::string& path_folder) {
  return fmt::format(
      "#!/bin/sh\nwhen_called_directly={}\nwhen_called_by_nvcc={}\nwhen_linking={}\nfolder_on_path={}\n{}",
      quote_for_sh(routes.direct), quote_for_sh(routes.under_nvcc), quote_for_sh(routes.linker),
      quote_for_sh(path_folder), after(embedded_file("src/scripts/compiler.sh"), "\n"));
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

}  // namespace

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

}  // namespace gpubuild
