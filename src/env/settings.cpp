#include "env/settings.h"

#include "base/lists.h"
#include "base/path.h"
#include "env/windows/settings.h"
#include "model/tool_names.h"

namespace gpubuild {
namespace {

std::string cmake_archs(const Archs& archs) {
  Strings entries;
  for (const Arch& arch : archs) {
    entries.push_back(arch.code() + (arch.ptx ? "" : "-real"));
  }
  return join(entries, ";");
}

class SettingsWriter {
 public:
  SettingsWriter(const Toolchain& toolchain, const Overlay& overlay, const Variables& current)
      : toolchain_(toolchain), overlay_(overlay), current_(current) {}

  Settings write(const Profile& profile) {
    steer_toolkit();
    toolchain_.os == Os::Windows ? steer_msvc() : steer_compiler();
    set("TORCH_CUDA_ARCH_LIST", describe(toolchain_.archs, ";"));
    set("CUDAARCHS", cmake_archs(toolchain_.archs));
    // Without it many projects take "no GPU visible" to mean a CPU-only build, and still exit 0.
    set("FORCE_CUDA", "1");
    extend_search_paths();
    for (const auto& [name, value] : profile.variables) {
      set(name, value);
    }
    return std::move(settings_);
  }

 private:
  void set(const std::string& name, const std::string& value) {
    std::erase_if(settings_.variables, [&](const auto& variable) { return variable.first == name; });
    if (!value.empty()) {
      settings_.variables.emplace_back(name, value);
    } else if (current_.has(name)) {
      settings_.unset.push_back(name);
    }
  }

  // Also drops what the settings of another toolchain left in the list.
  void put_first(const std::string& name, const Strings& folders) {
    const Strings old = current_.list(name);
    Strings entries = folders;
    for (const std::string& entry : old) {
      const auto is_entry = [&](const std::string& folder) { return same_path(folder, entry); };
      if (!is_within(entry, overlay_.home) && std::ranges::none_of(folders, is_entry)) {
        entries.push_back(entry);
      }
    }
    if (!folders.empty() || entries != old) {
      set(name, join(entries, std::string(1, path_list_separator(toolchain_.os))));
    }
  }

  void steer_toolkit() {
    set("CUDA_HOME", overlay_.root);         // PyTorch and most Makefiles
    set("CUDA_PATH", overlay_.root);         // CMake's old FindCUDA
    set("CUDAToolkit_ROOT", overlay_.root);  // CMake's FindCUDAToolkit
    set("CUDACXX", overlay_.nvcc);           // CMake's CUDA language
    for (const char* stronger : {"CUDA_TOOLKIT_ROOT", "CUDA_BIN_PATH"}) {
      set(stronger, current_.has(stronger) ? overlay_.root : "");
    }
  }

  // The last -ccbin wins, and any beats NVCC_CCBIN. One that a project names, such as mpicxx, should stand.
  std::string_view variable_for_ccbin() const {
    const std::string& wrapper = overlay_.nvcc_script;
    if (wrapper.contains("-ccbin") || wrapper.contains("--compiler-bindir")) {
      return "NVCC_APPEND_FLAGS";
    }
    const bool ignores_ccbin_variable = toolchain_.cuda.version < Version{12, 6} &&
                                        !std::ranges::contains(toolchain_.host.origins, origin_default);
    return ignores_ccbin_variable || !wrapper.empty() ? "NVCC_PREPEND_FLAGS" : "";
  }

  void steer_compiler() {
    set("CUDAHOSTCXX", overlay_.host_cxx);
    set("NVCC_CCBIN", overlay_.host_cxx);
    // PyTorch passes CC to nvcc and checks CXX. It takes CXX for gcc unless the very text starts with
    // "clang".
    set("CC", overlay_.cc);
    set("CXX", overlay_.cxx_by_name ? file_name(overlay_.cxx) : overlay_.cxx);
    for (const std::string name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
      NvccFlags flags = parse_nvcc_flags(current_.get(name));
      if (name == variable_for_ccbin()) {
        flags.others.push_back("-ccbin=" + overlay_.host_cxx);
      } else if (flags.host_compiler.empty()) {
        continue;
      }
      set(name, join(flags.others, " "));
    }
  }

  void steer_msvc() {
    for (const auto& [name, value] : msvc_variables(toolchain_, current_)) {
      set(name, value);
    }
  }

  void extend_search_paths() {
    const CudaToolkit& cuda = toolchain_.cuda;
    const bool in_system_folders = cuda.layout == ToolkitLayout::Distribution;
    Strings& path = settings_.path_additions;
    path = overlay_.program_folders;
    if (toolchain_.python && !std::ranges::contains(toolchain_.python->origins, origin_default)) {
      path.push_back(parent_of(toolchain_.python->path));
      add_once(path, scripts_folder(*toolchain_.python));
    }
    put_first("PATH", path);
    if (toolchain_.os == Os::Windows) {
      put_first("LIB", library_folders(toolchain_));
      return;
    }
    const auto unless_system = [&](bool wanted, const Strings& folders) {
      return wanted && !in_system_folders ? folders : Strings();
    };
    put_first("LIBRARY_PATH",
              unless_system(true, {overlay_.library_dir, join_path(overlay_.library_dir, "stubs")}));
    // CMake would take that folder for one that the loader searches too, and leave it out of RUNPATH.
    for (const char* name :
         {"CMAKE_C_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", "CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES_EXCLUDE"}) {
      if (!in_system_folders) {
        set(name, overlay_.library_dir);
      }
    }
    // PyTorch brings its own CUDA libraries, which this variable would override.
    put_first("LD_LIBRARY_PATH", unless_system(!toolchain_.torch, {overlay_.library_dir}));
    // nvcc's temporary files pass through a shell and through comma-separated lists.
    if (current_.get("TMPDIR").find_first_of("$`\"\\,") != std::string::npos) {
      set("TMPDIR", "");
    }
    // conda-forge's PyTorch never looks under CUDA_HOME for headers.
    put_first("CPATH", unless_system(toolchain_.torch.has_value(), {overlay_.include_dir}));
  }

  const Toolchain& toolchain_;
  const Overlay& overlay_;
  const Variables& current_;
  Settings settings_;
};

}  // namespace

Variables Settings::applied_to(Variables environment) const {
  for (const std::string& name : unset) {
    environment.unset(name);
  }
  for (const auto& [name, value] : variables) {
    environment.set(name, value);
  }
  return environment;
}

Settings make_settings(const Toolchain& toolchain, const Overlay& overlay, const Variables& current,
                       const Project& project) {
  return SettingsWriter(toolchain, overlay, current).write(project.profile);
}

}  // namespace gpubuild
