#include "base/lists.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "detect/windows/msvc_paths.h"
#include "platform/files.h"
#include "platform/host.h"

// The MSVC toolsets of each Visual Studio, from their files: cl.exe is never run.
namespace gpubuild {
namespace {

// The compiler for this machine's processor, a native one for choice.
void find_cl(HostCompiler& compiler, const std::string& folder) {
  using Places = std::vector<std::pair<const char*, const char*>>;
  const bool is_arm = processor_family() == "aarch64";
  const Places places = is_arm
                            ? Places{{"arm64", "bin/Hostarm64/arm64"}, {"amd64_arm64", "bin/Hostx64/arm64"}}
                            : Places{{"x64", "bin/Hostx64/x64"},
                                     {"x64", "bin/amd64"},
                                     {"x86_amd64", "bin/Hostx86/x64"},
                                     {"x86_amd64", "bin/x86_amd64"}};
  for (const auto& [arch, bin] : places) {
    if (const std::string cl = join_path(join_path(folder, bin), "cl.exe"); is_program(cl)) {
      compiler.path = compiler.c_path = real_path(cl);
      compiler.msvc->arch = arch;
      return;
    }
  }
  compiler.path = folder;
  compiler.problem = std::string("has no cl.exe for ") + (is_arm ? "ARM64" : "x64");
}

HostCompiler read_toolset(const VisualStudio& studio, const Version& version, const std::string& folder,
                          const std::string& vcvarsall) {
  HostCompiler compiler{
      .kind = CompilerKind::Msvc,
      .version = version,
      .msvc = MsvcToolset{.instance = studio.root, .vcvarsall = vcvarsall, .preview = studio.preview},
      .origins = {origin_studio}};
  find_cl(compiler, folder);
  if (compiler.problem.empty() && !is_file(vcvarsall)) {
    compiler.problem = "cannot be set up: there is no " + vcvarsall;
  }
  const std::string header = join_path(folder, "include/yvals_core.h");
  if (const std::optional<std::string> text = try_read(header)) {
    compiler.msvc->stl_header = header;
    compiler.msvc->min_cuda = parse_stl_floor(*text);
  }
  return compiler;
}

// The toolset that one of the files beside vcvarsall.bat names.
Version named_toolset(const VisualStudio& studio, const std::string& kind) {
  const std::string text =
      try_read(join_path(studio.root, "VC/Auxiliary/Build/Microsoft.VCToolsVersion." + kind + ".txt"), 100)
          .value_or("");
  return Version::leading(text.substr(std::min(text.size(), text.find_first_of("0123456789"))));
}

std::vector<HostCompiler> toolsets_of(const VisualStudio& studio) {
  const std::string vc = join_path(studio.root, "VC");
  if (is_folder(join_path(vc, "bin")) && studio.version < Version{15}) {
    return {read_toolset(studio, {studio.version.part(0), 0}, vc, join_path(vc, "vcvarsall.bat"))};
  }
  const Version preview = named_toolset(studio, "Preview");
  std::vector<HostCompiler> toolsets;
  for (const std::string& folder : find_paths(vc, "Tools/MSVC/*")) {
    if (const std::optional<Version> version = Version::parse(file_name(folder));
        version && is_folder(folder)) {
      toolsets.push_back(
          read_toolset(studio, *version, folder, join_path(vc, "Auxiliary/Build/vcvarsall.bat")));
      toolsets.back().msvc->preview = studio.preview || *version == preview;
    }
  }
  std::ranges::sort(toolsets, std::greater(), &HostCompiler::version);
  return toolsets;
}

// What CMake and setuptools take when they are told nothing: that of the newest Visual Studio.
void mark_default(std::vector<HostCompiler>& toolsets, const std::vector<VisualStudio>& studios) {
  for (const VisualStudio& studio : studios) {
    const Version version = named_toolset(studio, "default");
    for (HostCompiler& toolset : toolsets) {
      if (toolset.msvc->instance == studio.root && toolset.version == version && toolset.problem.empty() &&
          !toolset.msvc->preview && !studio.incomplete) {
        toolset.origins = {origin_studio_default};
        return;
      }
    }
  }
}

}  // namespace

std::vector<HostCompiler> detect_toolsets(const std::string& hint, const std::vector<VisualStudio>& studios,
                                          const Search& search) {
  std::vector<HostCompiler> toolsets;
  for (const VisualStudio& studio : studios) {
    append(toolsets, toolsets_of(studio));
  }
  const std::vector<Lead> named = named_compilers(hint, search);
  if (!std::ranges::contains(named, origin_default, &Lead::origin)) {
    mark_default(toolsets, studios);
  }
  // Any cl.exe of a toolset, a 32-bit one too, stands for that toolset.
  for (const Lead& cl : named) {
    for (HostCompiler& toolset : toolsets) {
      if (is_within(toolset.path, toolset_folder_of(cl.path))) {
        toolset.origins.push_back(cl.origin);
      }
    }
  }
  return toolsets;
}

}  // namespace gpubuild
