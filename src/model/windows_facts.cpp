#include "model/windows_facts.h"

#include "base/embedded.h"
#include "base/json.h"

namespace gpubuild {

static void fields(Fields& f, StudioRelease& release) {
  f("major", release.major);
  f("year", release.year);
  f("toolsets", release.toolsets);
  f("platform_toolset", release.platform_toolset);
  f("cmake", release.cmake);
  f("newest_sdk", release.newest_sdk);
}

static void fields(Fields& f, StlFloor& floor) {
  f("msvc", floor.msvc);
  f("cuda", floor.cuda);
}

static void fields(Fields& f, Component& component) {
  f("toolset", component.toolset);
  f("studio", component.studio);
  f("id", component.id);
}

static void fields(Fields& f, BuildToolsPackage& package) {
  f("version", package.version);
  f("command", package.command);
}

static void fields(Fields& f, CompilerFlags& flags) {
  f("cuda", flags.cuda);
  f("nvcc", flags.nvcc);
  f("cl", flags.cl);
}

static void fields(Fields& f, WindowsFacts& facts) {
  f("studios", facts.studios);
  f("stl_floors", facts.stl_floors);
  f("components", facts.components);
  f("sdk_components", facts.sdk_components);
  f("build_tools", facts.build_tools);
  f("flags", facts.flags);
  f("vcvarsall_errors", facts.vcvarsall_errors);
  f("system_variables", facts.system_variables);
  f("prompt_lists", facts.prompt_lists);
  f("prompt_variables", facts.prompt_variables);
  f("prompt_folders", facts.prompt_folders);
}

const StudioRelease* WindowsFacts::studio(const Version& version) const {
  const auto found = std::ranges::find(studios, version.part(0), &StudioRelease::major);
  return found == studios.end() ? nullptr : &*found;
}

const StudioRelease* WindowsFacts::studio_of_toolset(const Version& toolset) const {
  const auto found = std::ranges::find_if(
      studios, [&](const StudioRelease& release) { return release.toolsets.admits(toolset); });
  return found == studios.end() ? nullptr : &*found;
}

const WindowsFacts& windows_facts() {
  constexpr const char* path = "profiles/windows.json";
  static const auto facts = Fields::read<WindowsFacts>(embedded_file(path), path, Fields::Unknown::Refuse);
  return facts;
}

int msc_ver(const Version& toolset) {
  // There was no 13.
  const int major = std::min(toolset.part(0), 1000);
  return ((major + (major < 14 ? 6 : 5)) * 100) + std::min(toolset.part(1), 99);
}

}  // namespace gpubuild
