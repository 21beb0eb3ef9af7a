#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "detect/inventory.h"
#include "detect/search.h"
#include "detect/variable_names.h"

// One function for each thing detected, each in its own file.
namespace gpubuild {

std::vector<CudaToolkit> detect_toolkits(const std::string& hint, const std::optional<Python>& python,
                                         const Search& search);
std::vector<HostCompiler> detect_compilers(const std::string& hint, const Search& search);
std::string detect_libstdcxx(Variables environment);
std::vector<VisualStudio> detect_studios(const std::string& hint, const Search& search);
std::vector<HostCompiler> detect_toolsets(const std::string& hint, const std::vector<VisualStudio>& studios,
                                          const Search& search);
std::vector<WindowsSdk> detect_sdks(const Search& search);
Subsystem detect_subsystem(const Search& search);
std::vector<Tool> detect_foreign_tools(const Inventory& inventory, const Search& search);
// The CMake and Ninja that come with Visual Studio, for those that `inventory` lacks.
std::vector<Tool> detect_studio_tools(const Inventory& inventory, const Search& search);
std::optional<Python> detect_python(const std::string& hint, const Search& search);
std::optional<Torch> read_torch(const Python& python);
std::vector<Tool> detect_build_tools(const std::optional<Python>& python, const Search& search);
std::vector<Tool> detect_cudnn(const Inventory& inventory, const Search& search);
std::pair<std::optional<Driver>, std::vector<Gpu>> detect_gpus(const Variables& environment);

}  // namespace gpubuild
