#include <algorithm>

#include "base/path.h"
#include "detect/detectors.h"
#include "detect/headers.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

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
