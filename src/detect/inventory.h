#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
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
  ToolkitLayout layout = ToolkitLayout::Installer;
  Archs archs;  // what nvcc can compile for
  HostLimits limits;
  Strings headers;             // which of the libraries' main headers are there, such as "cublas_v2.h"
  Strings noexcept_functions;  // those of glibc's newer math functions that its headers declare to match
  Strings origins;
  std::string problem;
};

enum class CompilerKind { Gcc, Clang, Msvc };

struct HostCompiler {
  CompilerKind kind = CompilerKind::Gcc;
  Version version;
  std::string path;              // the C++ driver
  std::string c_path;            // its C driver, if it has one
  Version glibc;                 // of the headers it compiles against, which a sysroot can make older
  std::optional<int> libstdcxx;  // the gcc release whose C++ library it uses
  bool uses_libcxx = false;
  Strings origins;
  std::string problem;
};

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
  Version cuda;  // the newest CUDA that it runs in full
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

  std::vector<Gpu> visible_gpus() const;
  // The first working tool of that name, or null.
  const Tool* tool(std::string_view name) const;
};

constexpr auto all_values(CompilerKind /*type*/) {
  return std::array{CompilerKind::Gcc, CompilerKind::Clang, CompilerKind::Msvc};
}
constexpr auto all_values(ToolkitLayout /*type*/) {
  return std::array{ToolkitLayout::Installer, ToolkitLayout::Distribution, ToolkitLayout::Conda,
                    ToolkitLayout::Wheel};
}
std::string_view name_of(CompilerKind kind);
std::string_view name_of(ToolkitLayout layout);
std::string describe(const CudaToolkit& toolkit);    // "CUDA 12.9.86"
std::string describe(const HostCompiler& compiler);  // "gcc 12.2.0"

}  // namespace gpubuild
