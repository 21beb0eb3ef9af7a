#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/path.h"
#include "base/quoting.h"
#include "doctor/binary.h"
#include "doctor/checks/checks.h"
#include "model/compatibility.h"
#include "platform/files.h"
#include "project/pyproject.h"

namespace gpubuild {
namespace {

// The entry that keeps CMake from using the toolchain; empty if there is none.
std::string stale_entry(std::string_view cache, const Toolchain& toolchain) {
  for (const std::string_view line : lines_of(cache)) {
    const std::string_view name = before(line, ":");
    const std::string value(after(line, "="));
    const bool is_nvcc = name == "CMAKE_CUDA_COMPILER" || name == "CUDA_NVCC_EXECUTABLE";
    const bool must_exist = is_nvcc || name == "CMAKE_CXX_COMPILER" || name == "CMAKE_CUDA_HOST_COMPILER" ||
                            name == "CMAKE_HOME_DIRECTORY";
    if (must_exist && is_absolute(value) &&
        (kind_of(value) == FileKind::Missing ||
         (is_nvcc && !is_within(real_path(value), real_path(toolchain.cuda.root))))) {
      return std::string(line);
    }
  }
  return "";
}

void check_cmake_caches(const Project& project, const Toolchain& toolchain, Findings& findings) {
  for (const char* pattern : {"CMakeCache.txt", "*/CMakeCache.txt", "build/*/CMakeCache.txt"}) {
    for (const std::string& path : find_paths(project.folder, pattern)) {
      if (const std::string entry = stale_entry(try_read(path).value_or(""), toolchain); !entry.empty()) {
        findings.push_back(
            {"stale-cmake-cache", Severity::Warning,
             fmt::format("{} was configured with another toolchain, and CMake keeps to that one",
                         parent_of(path)),
             entry,
             fmt::format("`gpubuild build` uses a folder of its own; for this one: {}",
                         command_line({"gpubuild", "run", "--", "cmake", "--fresh", "-S", project.folder,
                                       "-B", parent_of(path)},
                                      toolchain.os))});
      }
    }
  }
}

bool is_torch_symbol(std::string_view name) {
  return std::ranges::any_of(
      std::array{"_ZN2at", "_ZNK2at", "_ZN3c10", "_ZNK3c10", "_ZN5torch", "_ZNK5torch", "_ZN6caffe2"},
      [&](const char* start) { return name.starts_with(start); });
}

void check_old_extensions(const Project& project, const Torch& torch, Findings& findings) {
  std::map<std::string, std::string, std::less<>> needed;  // symbol, and a file that needs it
  for (const std::string& file : project.files) {
    if (file.ends_with(".so") && !("/" + file).contains("/build/")) {
      visit_symbols(join_path(project.folder, file), SymbolUse::Needed, [&](std::string_view name) {
        if (is_torch_symbol(name)) {
          needed.emplace(name, file);
        }
      });
    }
  }
  bool has_libraries = false;
  for (const char* pattern : {"lib/libc10*.so", "lib/libtorch*.so", "lib/libcaffe2*.so"}) {
    for (const std::string& library : needed.empty() ? Strings() : find_paths(torch.root, pattern)) {
      has_libraries |= visit_symbols(library, SymbolUse::Defined, [&](std::string_view name) {
        if (const auto found = needed.find(name); found != needed.end()) {
          needed.erase(found);
        }
      });
    }
  }
  std::set<std::string> reported;
  for (const auto& [symbol, file] : needed) {
    if (has_libraries && reported.insert(file).second) {
      findings.push_back({"torch-abi-mismatch", Severity::Warning,
                          fmt::format("{} was built against another PyTorch and will not load", file),
                          fmt::format("it needs {}, which PyTorch {} lacks", symbol, torch.version),
                          "rebuild it with `gpubuild build`, which uses no old objects"});
    }
  }
}

// A conda Python loads its environment's libstdc++, whichever one a module was linked with.
void check_libstdcxx(const Project& project, const Toolchain& toolchain, const Inventory& inventory,
                     Findings& findings) {
  const HostCompiler& compiler = toolchain.cxx_compiler();
  const bool for_python = toolchain.python && (toolchain.torch || project.is_python());
  const std::string pythons = for_python ? join_path(toolchain.python->prefix, "lib/libstdc++.so.6") : "";
  const bool is_pythons = for_python && is_file(pythons);
  const std::string library = is_pythons ? real_path(pythons) : inventory.libstdcxx;
  const std::optional<int> newest = compatibility().gcc_of_runtime(library);
  // Red Hat's toolsets link what is new statically. conda's name their own library in what they link, which
  // helps unless PyTorch has loaded another.
  const bool brings_its_own = compiler.path.starts_with("/opt/rh/") ||
                              (compiler.path.contains("-conda-") && !is_pythons && !toolchain.torch);
  if (!newest || compiler.libstdcxx <= newest || brings_its_own) {
    return;
  }
  const std::string update =
      is_pythons ? command_line({"conda", "install", "-p", toolchain.python->prefix, "-c", "conda-forge",
                                 "libstdcxx-ng"},
                                toolchain.os)
                 : "put the folder of that compiler's libstdc++.so.6 first on LD_LIBRARY_PATH";
  findings.push_back(
      {"libstdcxx-too-old", Severity::Warning,
       fmt::format("this {} loads an older libstdc++ than {} compiles for, so {} may not load",
                   is_pythons ? "Python" : "system", describe(compiler), for_python ? "modules" : "programs"),
       "it loads " + library, update + "\nor choose an older gcc with --host-compiler"});
}

void check_nvtx(const Toolchain& toolchain, Findings& findings) {
  const std::string script = join_path(toolchain.torch->root, "share/cmake/Caffe2/public/cuda.cmake");
  if (try_read(script).value_or("").contains("Failed to find nvToolsExt") &&
      find_paths(toolchain.cuda.library_dir, "libnvToolsExt*").empty() &&
      find_paths(toolchain.cuda.library_dir, "nvToolsExt*").empty()) {
    findings.push_back(
        {"nvtoolsext-missing", Severity::Warning,
         fmt::format("find_package(Torch) wants nvToolsExt, which {} lacks", describe(toolchain.cuda)),
         script + " stops without it",
         "use a newer PyTorch; `gpubuild explain nvtoolsext-missing` has another way"});
  }
}

void check_isolation(const Project& project, Findings& findings) {
  if (!project.is_python()) {
    return;
  }
  const ProjectBuild& build = project.builds[0];
  const std::optional<Strings> declared = build_requirements(project.path(build.prefix() + "pyproject.toml"));
  if (declared && !std::ranges::contains(*declared, "torch") &&
      project.requirements_of(build).python_modules.contains("torch")) {
    findings.push_back({"build-isolation-no-torch", Severity::Note,
                        "a plain `pip install` of this project will not find PyTorch",
                        "setup.py imports torch, and pyproject.toml's build requirements lack it",
                        "use `gpubuild build --install`, or pass --no-build-isolation to pip"});
  }
}

}  // namespace

Findings check_files(const Project& project, const Toolchain& toolchain, const Inventory& inventory) {
  Findings findings;
  check_libstdcxx(project, toolchain, inventory, findings);
  if (project.folder.empty()) {
    return findings;
  }
  check_cmake_caches(project, toolchain, findings);
  if (toolchain.torch) {
    check_old_extensions(project, *toolchain.torch, findings);
    check_isolation(project, findings);
    if (project.tool() == "cmake") {
      check_nvtx(toolchain, findings);
    }
  }
  return findings;
}

}  // namespace gpubuild
