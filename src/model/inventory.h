#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arch.h"
#include "base/os.h"
#include "base/text.h"
#include "base/variables.h"
#include "base/version.h"

// What is installed, without judgement. A plain value that round-trips through JSON. Each `origins` says
// how the thing was found ("PATH", "CUDA_HOME", ...), and a `problem` says why it cannot be used at all.
namespace gpubuild {

// Origins that the resolver ranks by, besides the names of flags and variables.
inline constexpr const char* origin_default = "first on PATH";
inline constexpr const char* origin_studio_default = "Visual Studio's default";  // when PATH has no cl.exe
inline constexpr const char* origin_studio = "Visual Studio";
inline constexpr const char* origin_python = "Python environment";
inline constexpr const char* origin_other_conda = "conda environment list";

// The host compilers that a toolkit's crt/host_config.h admits. Bounds are inclusive.
struct HostLimits {
  std::string source;  // the header, or empty if it could not be read
  std::optional<int> max_gcc;
  Version max_clang;
  std::optional<int> min_msvc;  // as _MSC_VER
  std::optional<int> max_msvc;
};

enum class ToolkitLayout { Installer, Distribution, Conda, Wheel };

struct CudaToolkit {
  Version version;
  std::string root;
  std::string nvcc;
  std::string include_dir;
  std::string library_dir;
  std::string dll_dir;  // on Windows
  ToolkitLayout layout = ToolkitLayout::Installer;
  Archs archs;  // what nvcc can compile for
  HostLimits limits;
  Strings headers;             // which of the libraries' main headers are there, such as "cublas_v2.h"
  Strings noexcept_functions;  // those of glibc's newer math functions that its headers declare to match
  Strings origins;
  std::string problem;
};

enum class CompilerKind { Gcc, Clang, Msvc };

// What an MSVC toolset has besides its cl.exe.
struct MsvcToolset {
  std::string instance;  // the root of its Visual Studio
  std::string vcvarsall;
  std::string arch;        // vcvarsall's word for its host and target: "x64", "x86_amd64" or "arm64"
  std::string stl_header;  // yvals_core.h, or empty if it could not be read
  Version min_cuda;        // the oldest CUDA that this header admits
  bool preview = false;
};

struct HostCompiler {
  CompilerKind kind = CompilerKind::Gcc;
  Version version;               // of MSVC, the toolset's: 14.38.33130
  std::string path;              // the C++ driver
  std::string c_path;            // its C driver, if it has one
  Version glibc;                 // of the headers it compiles against, which a sysroot can make older
  std::optional<int> libstdcxx;  // the gcc release whose C++ library it uses
  bool uses_libcxx = false;
  std::optional<MsvcToolset> msvc;
  Strings origins;
  std::string problem;
};

// One installation of Visual Studio or the Build Tools. Its toolsets are among the compilers.
struct VisualStudio {
  Version version;  // 17.14.36310.24
  std::string edition;
  std::string root;
  bool preview = false;
  bool incomplete = false;  // the installer was interrupted or failed
  bool awaits_reboot = false;
  std::vector<Version> cuda_integrations;  // the CUDA releases whose MSBuild files it has
  Strings origins;
  std::string problem;
};

struct WindowsSdk {
  Version version;  // 10.0.26100.0, also for Windows 11, or 8.1
  std::string root;
  std::string tools_dir;  // holds rc.exe and mt.exe; empty if they are missing
  Strings origins;
  std::string problem;
};

// The layer, if any, through which gpubuild was started.
enum class Subsystem { None, Wsl, Cygwin, Msys };

// One row of torch.utils.cpp_extension's table of host compilers.
struct TorchCompilerLimit {
  Version cuda;
  CompilerKind kind = CompilerKind::Gcc;
  Version minimum;
  Version below;
};

struct Torch {
  std::string version;  // as PyTorch spells it: "2.11.0+cu130"
  std::string root;
  Version cuda;  // empty in a CPU or ROCm build
  Version hip;
  Archs archs;        // what its own kernels were compiled for
  Archs known_archs;  // what its builder accepts in TORCH_CUDA_ARCH_LIST
  std::optional<int> cxx_standard;
  std::vector<TorchCompilerLimit> compiler_limits;

  Version number() const { return Version::leading(version); }
};

struct Python {
  Version version;
  std::string path;
  std::string prefix;
  std::string include_dir;
  bool has_headers = false;
  Strings site_dirs;                        // in import order
  std::map<std::string, Version> packages;  // only those that bear on a build
  std::optional<Torch> torch;
  Strings origins;
  std::string problem;
};

// CMake, Ninja, Make or cuDNN.
struct Tool {
  std::string name;
  Version version;
  std::string path;
  Strings origins;
  std::string problem;
};

struct Driver {
  Version version;
  Version cuda;           // the newest CUDA that it runs in full
  bool is_loaded = true;  // false where the library is there without its kernel module, as in an image
  Strings origins;
  std::string problem;
};

struct Gpu {
  int index = 0;  // NVML's, in PCI order
  std::string name;
  std::string uuid;
  int sm = 0;
  std::uint64_t memory = 0;
  bool visible = true;  // under CUDA_VISIBLE_DEVICES
};

// A display or compute device on the PCI bus, whether or not it has a driver.
struct PciCard {
  std::string vendor;  // "NVIDIA", "AMD" or "Intel"
  std::string id;      // vendor and device: "1002:67df"
  std::string name;
  std::string driver;  // the kernel module or service that holds it; empty if none does
};

struct Inventory {
  Os os = Os::Linux;
  std::string processor;
  Strings distribution;  // the system's id, then those that it is like: {"ubuntu", "debian"}
  Version glibc;
  std::string libstdcxx;  // the file that a program loads by default, such as /usr/lib/libstdc++.so.6.0.30
  int cores = 1;
  std::uint64_t available_memory = 0;
  Variables variables;  // only those that bear on a build
  std::vector<CudaToolkit> toolkits;
  std::vector<HostCompiler> compilers;
  std::optional<Python> python;
  std::vector<Tool> tools;
  std::vector<PciCard> cards;
  std::optional<Driver> driver;
  std::vector<Gpu> gpus;
  std::vector<VisualStudio> studios;
  std::vector<WindowsSdk> sdks;
  Subsystem subsystem = Subsystem::None;
  std::vector<Tool> foreign_tools;  // the other system's programs that a build here could pick up

  std::vector<Gpu> visible_gpus() const;
  // The first working tool of that name, or null.
  const Tool* tool(std::string_view name) const;
  // Null for a compiler that is no MSVC toolset.
  const VisualStudio* studio_of(const HostCompiler& compiler) const;
};

constexpr auto all_values(CompilerKind /*type*/) {
  return std::array{CompilerKind::Gcc, CompilerKind::Clang, CompilerKind::Msvc};
}
constexpr auto all_values(ToolkitLayout /*type*/) {
  return std::array{ToolkitLayout::Installer, ToolkitLayout::Distribution, ToolkitLayout::Conda,
                    ToolkitLayout::Wheel};
}
constexpr auto all_values(Subsystem /*type*/) {
  return std::array{Subsystem::None, Subsystem::Wsl, Subsystem::Cygwin, Subsystem::Msys};
}
std::string_view name_of(Subsystem subsystem);
std::string_view name_of(CompilerKind kind);
std::string_view name_of(ToolkitLayout layout);
// As many compilers as there are cores and as fit in memory. Pruned compiles need less.
int parallel_jobs(int cores, std::uint64_t available_memory, bool against_torch, bool pruned = false);
// Where pip puts the programs that it installs.
std::string scripts_folder(const Python& python);
// The environment that a conda toolkit with this root belongs to.
std::string conda_prefix_of(const std::string& root);
std::string describe(const CudaToolkit& toolkit);    // "CUDA 12.9.86"
std::string describe(const HostCompiler& compiler);  // "gcc 12.2.0"
std::string describe(const VisualStudio& studio);    // "Visual Studio 2022 Community"

// The document of `detect --json`. Fields are only ever added, and a missing one reads as unknown.
std::string inventory_document(const Inventory& inventory);
// Throws Error naming `source` and the field at fault.
Inventory parse_inventory(std::string_view text, std::string_view source);

}  // namespace gpubuild
