#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detect/search.h"
#include "model/inventory.h"
#include "model/tool_names.h"
#include "platform/cache.h"

namespace gpubuild {

// The values of --cuda, --host-compiler and --python. A path among them is looked at too.
struct DetectHints {
  std::string cuda;
  std::string host_compiler;
  std::string python;
};

Inventory detect(const DetectHints& hints, const Variables& environment, const Cache& cache);

// Its parts.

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
std::vector<Tool> detect_build_tools(const std::optional<Python>& python, const Search& search);
std::vector<Tool> detect_cudnn(const Inventory& inventory, const Search& search);
std::pair<std::optional<Driver>, std::vector<Gpu>> detect_gpus(const Variables& environment);

// From vswhere's JSON, a list, or from one of the installer's state.json files. Throws Error on any other
// text. Pure.
std::vector<VisualStudio> parse_studio_records(std::string_view text, std::string_view source);

}  // namespace gpubuild
