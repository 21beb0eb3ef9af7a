#pragma once

#include <string>

#include "model/inventory.h"

// Imagined machines for the pure stages.
namespace gpubuild {

inline CudaToolkit cuda(const Version& version, int max_gcc, const std::string& archs, Strings origins = {}) {
  const std::string root = "/opt/cuda-" + version.first(2).str();
  return {.version = version,
          .root = root,
          .nvcc = root + "/bin/nvcc",
          .include_dir = root + "/include",
          .library_dir = root + "/lib64",
          .archs = parse_archs(archs).value(),
          .limits = {.source = root + "/include/crt/host_config.h",
                     .max_gcc = max_gcc,
                     .max_clang = {max_gcc + 5}},
          .headers = {"cublas_v2.h", "cusolverDn.h", "cusparse.h"},
          .origins = std::move(origins)};
}

inline CudaToolkit cuda_11_5(Strings origins = {}) {
  return cuda({11, 5, 119}, 11, "35 50 60 70 75 80 86 87", std::move(origins));
}
inline CudaToolkit cuda_12_4(Strings origins = {}) {
  return cuda({12, 4, 131}, 13, "50 60 61 70 75 80 86 89 90 90a", std::move(origins));
}
inline CudaToolkit cuda_12_9(Strings origins = {}) {
  return cuda({12, 9, 86}, 14, "50 60 61 70 75 80 86 89 90 100 120", std::move(origins));
}
inline CudaToolkit cuda_13_0(Strings origins = {}) {
  return cuda({13, 0, 88}, 15, "75 80 86 89 90 100 120", std::move(origins));
}

inline HostCompiler gcc(int series, Strings origins = {}) {
  return {.version = {series, 3, 0},
          .path = "/usr/bin/g++-" + std::to_string(series),
          .c_path = "/usr/bin/gcc-" + std::to_string(series),
          .origins = std::move(origins)};
}

inline Inventory machine(std::vector<CudaToolkit> toolkits, std::vector<HostCompiler> compilers) {
  return {.processor = "x86_64",
          .distribution = {"ubuntu", "debian"},
          .glibc = {2, 36},
          .toolkits = std::move(toolkits),
          .compilers = std::move(compilers)};
}

inline Inventory with_gpu(Inventory inventory, int sm, const Version& driver_cuda = {13, 0}) {
  inventory.driver = {.version = {580, 1}, .cuda = driver_cuda};
  inventory.gpus.push_back({.index = static_cast<int>(inventory.gpus.size()), .name = "Card", .sm = sm});
  return inventory;
}

inline Inventory with_torch(Inventory inventory, const Version& built_with) {
  const Torch torch{.version = "2.10.0",
                    .root = "/env/torch",
                    .cuda = built_with,
                    .archs = parse_archs("7.0 7.5 8.0 9.0").value(),
                    .known_archs = parse_archs("6.0 6.1 7.0 7.5 8.0 8.6 8.9 9.0").value()};
  inventory.python = {.version = {3, 12, 1},
                      .path = "/env/bin/python",
                      .has_headers = true,
                      .torch = torch,
                      .origins = {origin_default}};
  return inventory;
}

}  // namespace gpubuild
