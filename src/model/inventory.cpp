#include "model/inventory.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/path.h"
#include "model/windows_facts.h"

namespace gpubuild {

std::vector<Gpu> Inventory::visible_gpus() const {
  std::vector<Gpu> visible = gpus;
  std::erase_if(visible, [](const Gpu& gpu) { return !gpu.visible; });
  return visible;
}

const Tool* Inventory::tool(std::string_view name) const {
  for (const Tool& candidate : tools) {
    if (candidate.name == name && candidate.problem.empty()) {
      return &candidate;
    }
  }
  return nullptr;
}

const VisualStudio* Inventory::studio_of(const HostCompiler& compiler) const {
  for (const VisualStudio& studio : studios) {
    if (compiler.msvc && same_path(studio.root, compiler.msvc->instance)) {
      return &studio;
    }
  }
  return nullptr;
}

std::string_view name_of(Subsystem subsystem) {
  switch (subsystem) {
    case Subsystem::Wsl: return "wsl";
    case Subsystem::Cygwin: return "cygwin";
    case Subsystem::Msys: return "msys2";
    case Subsystem::None: break;
  }
  return "none";
}

std::string_view name_of(CompilerKind kind) {
  switch (kind) {
    case CompilerKind::Gcc: return "gcc";
    case CompilerKind::Clang: return "clang";
    case CompilerKind::Msvc: break;
  }
  return "msvc";
}

std::string_view name_of(ToolkitLayout layout) {
  switch (layout) {
    case ToolkitLayout::Installer: return "installer";
    case ToolkitLayout::Distribution: return "distribution";
    case ToolkitLayout::Conda: return "conda";
    case ToolkitLayout::Wheel: break;
  }
  return "wheel";
}

int parallel_jobs(int cores, std::uint64_t available_memory, bool against_torch, bool pruned) {
  // One nvcc peaks at 2.9 GB on torch/extension.h.
  const std::uint64_t with_torch = std::uint64_t{3} << (pruned ? 29 : 30);
  const std::uint64_t per_job = against_torch ? with_torch : std::uint64_t{1} << 30;
  return static_cast<int>(std::clamp<std::uint64_t>(available_memory / per_job, 1, std::max(cores, 1)));
}

std::string scripts_folder(const Python& python) {
  return is_windows_path(python.path) ? join_path(python.prefix, "Scripts") : parent_of(python.path);
}

std::string conda_prefix_of(const std::string& root) {
  return is_windows_path(root) && to_lower(file_name(root)) == "library" ? parent_of(root) : root;
}

std::string describe(const CudaToolkit& toolkit) {
  return std::string(trim("CUDA " + toolkit.version.str()));
}

std::string describe(const HostCompiler& compiler) {
  const std::string_view kind = compiler.kind == CompilerKind::Msvc ? "MSVC" : name_of(compiler.kind);
  return std::string(trim(fmt::format("{} {}", kind, compiler.version.str())));
}

std::string describe(const VisualStudio& studio) {
  const StudioRelease* release = windows_facts().studio(studio.version);
  Strings words{"Visual Studio",
                release != nullptr ? std::to_string(release->year) : studio.version.first(1).str(),
                studio.edition, studio.preview ? "(preview)" : ""};
  std::erase(words, "");
  return join(words, " ");
}

static void fields(Fields& f, HostLimits& limits) {
  f("source", limits.source);
  f("max_gcc", limits.max_gcc);
  f("max_clang", limits.max_clang);
  f("min_msvc", limits.min_msvc);
  f("max_msvc", limits.max_msvc);
}

static void fields(Fields& f, CudaToolkit& toolkit) {
  f("version", toolkit.version);
  f("root", toolkit.root);
  f("nvcc", toolkit.nvcc);
  f("include_dir", toolkit.include_dir);
  f("library_dir", toolkit.library_dir);
  f("dll_dir", toolkit.dll_dir);
  f("layout", toolkit.layout);
  f("archs", toolkit.archs);
  f("limits", toolkit.limits);
  f("headers", toolkit.headers);
  f("noexcept_functions", toolkit.noexcept_functions);
  f("origins", toolkit.origins);
  f("problem", toolkit.problem);
}

static void fields(Fields& f, MsvcToolset& toolset) {
  f("instance", toolset.instance);
  f("vcvarsall", toolset.vcvarsall);
  f("arch", toolset.arch);
  f("stl_header", toolset.stl_header);
  f("min_cuda", toolset.min_cuda);
  f("preview", toolset.preview);
}

static void fields(Fields& f, VisualStudio& studio) {
  f("version", studio.version);
  f("edition", studio.edition);
  f("root", studio.root);
  f("preview", studio.preview);
  f("incomplete", studio.incomplete);
  f("awaits_reboot", studio.awaits_reboot);
  f("cuda_integrations", studio.cuda_integrations);
  f("origins", studio.origins);
  f("problem", studio.problem);
}

static void fields(Fields& f, WindowsSdk& sdk) {
  f("version", sdk.version);
  f("root", sdk.root);
  f("tools_dir", sdk.tools_dir);
  f("origins", sdk.origins);
  f("problem", sdk.problem);
}

static void fields(Fields& f, HostCompiler& compiler) {
  f("kind", compiler.kind);
  f("version", compiler.version);
  f("path", compiler.path);
  f("c_path", compiler.c_path);
  f("glibc", compiler.glibc);
  f("libstdcxx", compiler.libstdcxx);
  f("uses_libcxx", compiler.uses_libcxx);
  f("msvc", compiler.msvc);
  f("origins", compiler.origins);
  f("problem", compiler.problem);
}

static void fields(Fields& f, TorchCompilerLimit& limit) {
  f("cuda", limit.cuda);
  f("kind", limit.kind);
  f("minimum", limit.minimum);
  f("below", limit.below);
}

static void fields(Fields& f, Torch& torch) {
  f("version", torch.version);
  f("root", torch.root);
  f("cuda", torch.cuda);
  f("hip", torch.hip);
  f("archs", torch.archs);
  f("known_archs", torch.known_archs);
  f("cxx_standard", torch.cxx_standard);
  f("compiler_limits", torch.compiler_limits);
}

static void fields(Fields& f, Python& python) {
  f("version", python.version);
  f("path", python.path);
  f("prefix", python.prefix);
  f("include_dir", python.include_dir);
  f("has_headers", python.has_headers);
  f("site_dirs", python.site_dirs);
  f("packages", python.packages);
  f("torch", python.torch);
  f("origins", python.origins);
  f("problem", python.problem);
}

static void fields(Fields& f, Tool& tool) {
  f("name", tool.name);
  f("version", tool.version);
  f("path", tool.path);
  f("origins", tool.origins);
  f("problem", tool.problem);
}

static void fields(Fields& f, PciCard& card) {
  f("vendor", card.vendor);
  f("id", card.id);
  f("name", card.name);
  f("driver", card.driver);
}

static void fields(Fields& f, Driver& driver) {
  f("version", driver.version);
  f("cuda", driver.cuda);
  f("origins", driver.origins);
  f("problem", driver.problem);
}

static void fields(Fields& f, Gpu& gpu) {
  f("index", gpu.index);
  f("name", gpu.name);
  f("uuid", gpu.uuid);
  f("sm", gpu.sm);
  f("memory", gpu.memory);
  f("visible", gpu.visible);
}

static void fields(Fields& f, Inventory& inventory) {
  int schema = f.reading() ? 0 : 1;
  bool ok = true;
  std::optional<Os> os = f.reading() ? std::nullopt : std::optional(inventory.os);
  f("schema", schema);
  f("ok", ok);
  f("os", os);
  if (schema != 1 || !os) {
    f.fail(schema > 1 ? "was written by a newer gpubuild" : "is not the output of `gpubuild detect --json`");
  }
  inventory.os = *os;
  f("processor", inventory.processor);
  f("distribution", inventory.distribution);
  f("glibc", inventory.glibc);
  f("libstdcxx", inventory.libstdcxx);
  f("cores", inventory.cores);
  f("available_memory", inventory.available_memory);
  std::map<std::string, std::string> variables(inventory.variables.begin(), inventory.variables.end());
  f("variables", variables);
  inventory.variables = Variables(inventory.os);
  for (const auto& [name, value] : variables) {
    inventory.variables.set(name, value);
  }
  f("toolkits", inventory.toolkits);
  f("compilers", inventory.compilers);
  f("python", inventory.python);
  f("tools", inventory.tools);
  f("cards", inventory.cards);
  f("driver", inventory.driver);
  f("gpus", inventory.gpus);
  f("studios", inventory.studios);
  f("sdks", inventory.sdks);
  f("subsystem", inventory.subsystem);
  f("foreign_tools", inventory.foreign_tools);
}

std::string inventory_document(const Inventory& inventory) {
  return json_text(Fields::write(inventory));
}

Inventory parse_inventory(std::string_view text, std::string_view source) {
  return Fields::read<Inventory>(text, std::string(source), Fields::Unknown::Ignore);
}

}  // namespace gpubuild
