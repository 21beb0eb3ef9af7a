#include "resolve/pins.h"

#include <algorithm>

#include "base/path.h"
#include "model/tool_names.h"
#include "model/windows_facts.h"

namespace gpubuild {

bool meets_pin(const CudaToolkit& toolkit, const std::string& pin) {
  if (const std::optional<Version> version = Version::parse(pin)) {
    return !toolkit.version.empty() && toolkit.version.starts_with(*version);
  }
  return pin.empty() || std::ranges::contains(toolkit.origins, "--cuda") || same_path(toolkit.root, pin) ||
         same_path(toolkit.nvcc, pin);
}

bool meets_pin(const HostCompiler& compiler, const std::string& pin) {
  const std::size_t digits = pin.find_last_not_of(".0123456789") + 1;
  const Version version = Version::leading(pin.substr(digits));
  const bool version_fits = compiler.version.starts_with(version);
  if (digits == 0) {
    return version_fits;
  }
  if (std::ranges::contains(Strings{"msvc", "msvc-", "msvc ", "cl", "cl.exe"},
                            to_lower(pin.substr(0, digits)))) {
    return compiler.kind == CompilerKind::Msvc && version_fits;
  }
  // "gcc", "clang-19" and "g++ 12.2" name a kind and a version, whatever the program is called.
  const std::optional<CompilerNames> names = compiler_names(replace_all(pin, " ", "-"));
  if (names && names->prefix.empty() && names->c != "cc") {
    return names->kind == compiler.kind && version_fits;
  }
  return std::ranges::contains(compiler.origins, "--host-compiler") || same_path(compiler.path, pin) ||
         same_path(compiler.c_path, pin);
}

bool meets_toolset_pin(const HostCompiler& compiler, const std::string& pin, const Inventory& inventory) {
  if (pin.empty() || compiler.kind != CompilerKind::Msvc) {
    return pin.empty();
  }
  const int number = msc_ver(compiler.version);
  const StudioRelease* series = windows_facts().studio_of_toolset(compiler.version);
  const VisualStudio* studio = inventory.studio_of(compiler);
  const StudioRelease* home = studio != nullptr ? windows_facts().studio(studio->version) : nullptr;
  const std::optional<Version> version = Version::parse(pin);
  if (!version) {
    return series != nullptr && series->platform_toolset == to_lower(pin);
  }
  return compiler.version.starts_with(*version) || *version == Version{number} ||
         *version == Version{number / 100, number % 100} ||
         (home != nullptr && *version == Version{home->year});
}

bool meets_pin(const WindowsSdk& sdk, const Version& pin) {
  constexpr int first_windows_11_build = 22000;
  const int build = sdk.version.part(2);
  return sdk.version.starts_with(pin) || pin == Version{build} ||
         (pin == Version{11} && build >= first_windows_11_build);
}

std::string spelled_out(const std::string& pin, const std::vector<HostCompiler>& compilers) {
  const auto is_that_gcc = [&](const HostCompiler& compiler) { return meets_pin(compiler, "gcc-" + pin); };
  return Version::parse(pin) && std::ranges::any_of(compilers, is_that_gcc) ? "gcc-" + pin : pin;
}

}  // namespace gpubuild
