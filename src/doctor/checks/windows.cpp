#include <fmt/format.h>

#include <algorithm>

#include "doctor/checks/checks.h"

namespace gpubuild {
namespace {

constexpr const char* use_the_settings =
    "build with `gpubuild build`, `gpubuild run` or the settings of `gpubuild env`";

Finding about_foreign(const Tool& tool, bool has_toolchain) {
  const std::string evidence = fmt::format("{} [{}]", tool.path, join(tool.origins, ", "));
  if (tool.name == "link") {
    return {"gnu-link-hides-msvc", Severity::Warning, "GNU link comes before MSVC's link.exe on PATH",
            evidence,
            "the settings put MSVC's first, but each new Git Bash or MSYS2 shell undoes that: in one, as in "
            "a CI step "
            "with `shell: bash`, start the build with `gpubuild run`"};
  }
  if (tool.name == "python") {
    return {"mixed-toolchains", Severity::Warning,
            "this Python belongs to MSYS2 or Cygwin, so it cannot build or load what MSVC compiles", evidence,
            "name a Python from python.org or conda with --python"};
  }
  // WSL adds Windows' PATH to its own, which is harmless while there is a Linux toolchain too.
  const bool is_harmless = has_toolchain && tool.origins == Strings{"PATH"};
  return {"mixed-toolchains", is_harmless ? Severity::Note : Severity::Warning,
          fmt::format("this is WSL, where Windows' {}.exe cannot build for Linux", tool.name), evidence,
          "install the Linux toolkit and g++ inside WSL, but no Linux driver; to build for Windows, run "
          "gpubuild.exe"};
}

// What a build from this prompt would run into without the settings.
void check_prompt(const Inventory& inventory, const Toolchain& toolchain, Findings& findings) {
  const Variables& variables = inventory.variables;
  if (std::ranges::none_of(inventory.compilers, [](const HostCompiler& c) {
        return std::ranges::contains(c.origins, origin_default);
      })) {
    findings.push_back({"cl-not-on-path", Severity::Note,
                        "cl.exe is not on PATH, so nvcc alone would not find it", "", use_the_settings});
  }
  if (toolchain.torch && variables.has("VSCMD_ARG_TGT_ARCH") && !variables.has("DISTUTILS_USE_SDK")) {
    findings.push_back({"distutils-use-sdk-unset", Severity::Note,
                        "PyTorch refuses to build in a developer prompt unless DISTUTILS_USE_SDK is set", "",
                        use_the_settings});
  }
}

}  // namespace

Findings check_windows(const Inventory& inventory, const Project& project, const Resolution& resolution) {
  Findings findings;
  for (const Tool& tool : inventory.foreign_tools) {
    findings.push_back(about_foreign(tool, resolution.toolchain.has_value()));
  }
  if (inventory.os != Os::Windows) {
    return findings;
  }
  if (inventory.subsystem == Subsystem::Wsl) {
    findings.push_back({"mixed-toolchains", Severity::Warning,
                        "gpubuild.exe was started from WSL, but chooses a toolchain for Windows", "",
                        "to build for Linux, run the Linux gpubuild"});
  }
  // setuptools repeats a source's whole path below build\temp.win-amd64-cpython-3xx\Release.
  constexpr std::size_t longest_safe_folder = 90;
  if (project.folder.size() > longest_safe_folder) {
    findings.push_back({"windows-path-too-long", Severity::Warning,
                        "paths in the build folder may pass the 260 characters that cl.exe can open",
                        fmt::format("{} has {} already", project.folder, project.folder.size()),
                        "move the project to a short folder such as C:\\src"});
  }
  if (const std::optional<Toolchain>& toolchain = resolution.toolchain) {
    check_prompt(inventory, *toolchain, findings);
    if (project.tool() == "cmake" && toolchain->cmake_generator.starts_with("Ninja") &&
        inventory.tool("ninja") == nullptr) {
      findings.push_back({"ninja-missing", Severity::Warning, "CMake will use Ninja, which is not installed",
                          "", "winget install Ninja-build.Ninja\nor pip install ninja"});
    }
  }
  return findings;
}

}  // namespace gpubuild
