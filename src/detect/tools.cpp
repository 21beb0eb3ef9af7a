#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

std::vector<Tool> examined(std::vector<Tool> tools, const std::optional<Python>& python,
                           const Search& search) {
  parallel_for(tools.size(), probe_threads, [&](std::size_t i) {
    Tool& tool = tools[i];
    // pip's cmake is a Python script, which takes longer to start than all the rest of detection.
    if (python && python->packages.contains(tool.name) &&
        same_path(parent_of(tool.path), scripts_folder(*python))) {
      tool.version = python->packages.at(tool.name);
      return;
    }
    const ProbeResult banner = search.probe(tool.path, {"--version"});
    const std::string_view line = before(banner.output, "\n");
    tool.version = Version::leading(line.substr(std::min(line.size(), line.find_first_of("0123456789"))));
    if (tool.version.size() < 2) {
      tool.version = {};
      tool.problem = banner.no_version();
    }
  });
  return tools;
}

std::vector<Lead> include_folders(const Inventory& inventory, const Search& search) {
  std::vector<Lead> leads;
  for (const char* name : {"CUDNN_HOME", "CUDNN_PATH", "CUDNN_ROOT", "CONDA_PREFIX"}) {
    leads.push_back({join_path(search.environment().get(name), "include"), name});
  }
  if (inventory.python) {
    leads.push_back({join_path(inventory.python->prefix, "include"), origin_python});
    for (const std::string& site : inventory.python->site_dirs) {
      leads.push_back({join_path(site, "nvidia/cudnn/include"), origin_python});
    }
  }
  for (const CudaToolkit& toolkit : inventory.toolkits) {
    leads.push_back({toolkit.include_dir, describe(toolkit)});
  }
  if (inventory.os == Os::Windows) {
    leads.push_back({join_path(search.environment().get("CONDA_PREFIX"), "Library/include"), "CONDA_PREFIX"});
    for (const std::string& folder : search.in_program_files("NVIDIA/CUDNN/v*/include/*")) {
      leads.push_back({folder, "standard location"});
    }
    return leads;
  }
  for (const std::string& folder :
       Strings{"usr/include", "usr/include/" + inventory.processor + "-linux-gnu"}) {
    leads.push_back({search.system_path(folder), "standard location"});
  }
  return leads;
}

}  // namespace

std::vector<Tool> detect_build_tools(const std::optional<Python>& python, const Search& search) {
  // The settings put the chosen Python's folder first on PATH, so what pip installed there counts.
  const bool python_leads = python && python->problem.empty() && python->origins.back() != origin_default;
  std::vector<Tool> tools;
  for (const std::string name : {"cmake", "ninja", "make"}) {
    const std::string file = fmt::format("{}{}", name, program_suffix(search.environment().os()));
    if (const std::string own = python_leads ? join_path(scripts_folder(*python), file) : "";
        is_program(own)) {
      tools.push_back({.name = name, .path = own, .origins = {origin_python}});
    } else if (const std::string path = search.locate(file); !path.empty()) {
      tools.push_back({.name = name, .path = path, .origins = {origin_default}});
    }
  }
  return examined(std::move(tools), python, search);
}

std::vector<Tool> detect_studio_tools(const Inventory& inventory, const Search& search) {
  std::vector<Tool> tools;
  for (const auto& [name, file] : {std::pair{"cmake", "CMake/bin/cmake.exe"}, {"ninja", "Ninja/ninja.exe"}}) {
    for (const VisualStudio& studio : inventory.studios) {
      const std::string path =
          join_path(join_path(studio.root, "Common7/IDE/CommonExtensions/Microsoft/CMake"), file);
      if (inventory.tool(name) == nullptr && is_program(path)) {
        tools.push_back({.name = name, .path = path, .origins = {origin_studio}});
        break;
      }
    }
  }
  return examined(std::move(tools), inventory.python, search);
}

std::vector<Tool> detect_cudnn(const Inventory& inventory, const Search& search) {
  std::vector<Tool> found;
  for (const Lead& lead : include_folders(inventory, search)) {
    // Before cuDNN 8 the version is in cudnn.h.
    for (const char* name : {"cudnn_version.h", "cudnn.h"}) {
      const std::string path = real_path(join_path(lead.path, name));
      const std::string text = is_absolute(lead.path) ? try_read(path).value_or("") : "";
      const auto part = [&](const char* macro) { return macro_value(text, macro).value_or(0); };
      if (part("CUDNN_MAJOR") > 0 && !std::ranges::contains(found, path, &Tool::path)) {
        found.push_back({.name = "cudnn",
                         .version = {part("CUDNN_MAJOR"), part("CUDNN_MINOR"), part("CUDNN_PATCHLEVEL")},
                         .path = path,
                         .origins = {lead.origin}});
      }
    }
  }
  return found;
}

}  // namespace gpubuild
