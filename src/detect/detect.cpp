#include <future>

#include "base/lists.h"
#include "detect/detectors.h"
#include "detect/gpus.h"
#include "model/windows_facts.h"
#include "platform/files.h"
#include "platform/host.h"

namespace gpubuild {
namespace {

// Nothing else is recorded, so a saved inventory cannot leak a token.
Variables build_variables(const Variables& environment) {
  Strings names = toolkit_variables();
  append(names, compiler_variables());
  append(names,
         {"PATH", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "CUDAARCHS", "TORCH_CUDA_ARCH_LIST",
          "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "MAX_JOBS", "CONDA_PREFIX", "VIRTUAL_ENV", "TMPDIR"});
  if (environment.os() == Os::Windows) {
    append(names, windows_facts().prompt_lists);
    append(names, windows_facts().prompt_variables);
    append(names, {"CL", "CMAKE_GENERATOR", "CMAKE_GENERATOR_INSTANCE", "CMAKE_GENERATOR_PLATFORM",
                   "CMAKE_GENERATOR_TOOLSET", "DISTUTILS_USE_SDK", "ProgramFiles(x86)", plain_path_variable});
  }
  Variables variables(environment.os());
  for (const std::string& name : names) {
    if (environment.has(name)) {
      variables.set(name, environment.get(name));
    }
  }
  return variables;
}

Strings distribution_ids(const Search& search) {
  const std::string release = "\n" + try_read(search.system_path("etc/os-release")).value_or("");
  Strings ids;
  for (const char* key : {"\nID=", "\nID_LIKE="}) {
    for (std::string_view id : split(before(after(release, key), "\n"), " \"'\r")) {
      ids.emplace_back(id);
    }
  }
  return ids;
}

}  // namespace

Inventory detect(const DetectHints& hints, const Variables& environment, const Cache& cache) {
  const Search search(environment, cache);
  auto graphics = std::async(std::launch::async, [&] { return detect_gpus(environment); });
  auto python = std::async(std::launch::async, [&] { return detect_python(hints.python, search); }).share();
  const bool is_windows = environment.os() == Os::Windows;
  std::vector<VisualStudio> studios;
  auto compilers = std::async(std::launch::async, [&] {
    if (!is_windows) {
      return detect_compilers(hints.host_compiler, search);
    }
    studios = detect_studios(hints.host_compiler, search);
    return detect_toolsets(hints.host_compiler, studios, search);
  });
  auto tools =
      std::async(std::launch::async, [&, python] { return detect_build_tools(python.get(), search); });

  Inventory inventory{.os = environment.os(),
                      .processor = processor_family(),
                      .distribution = is_windows ? Strings() : distribution_ids(search),
                      .glibc = glibc_version(),
                      .libstdcxx = is_windows ? "" : detect_libstdcxx(environment),
                      .cores = usable_cores(),
                      .available_memory = available_memory(),
                      .variables = build_variables(environment)};
  inventory.cards = detect_cards(search);
  inventory.python = python.get();
  inventory.toolkits = detect_toolkits(hints.cuda, inventory.python, search);
  inventory.compilers = compilers.get();
  inventory.tools = tools.get();
  if (is_windows) {
    inventory.studios = std::move(studios);
    inventory.sdks = detect_sdks(search);
    append(inventory.tools, detect_studio_tools(inventory, search));
  }
  inventory.subsystem = detect_subsystem(search);
  inventory.foreign_tools = detect_foreign_tools(inventory, search);
  append(inventory.tools, detect_cudnn(inventory, search));
  std::tie(inventory.driver, inventory.gpus) = graphics.get();
  return inventory;
}

}  // namespace gpubuild
