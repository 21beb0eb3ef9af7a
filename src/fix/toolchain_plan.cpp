#include "fix/toolchain_plan.h"

#include "base/lists.h"
#include "resolve/ranking.h"

// Everything that could be installed is put on an imagined machine, and the resolver chooses as it will
// later.
namespace gpubuild::fix {
namespace {

constexpr const char* imagined = "(to be installed)";
constexpr int oldest_packaged_gcc = 9;

struct Offer {
  bool toolkits = false;
  int newest_gcc = 0;
};

// What a newer gcc compiles may not load with the system's libstdc++. Any maintained system has gcc 11's.
int newest_loadable_gcc(const Inventory& inventory) {
  int newest = std::max(11, compatibility().gcc_of_runtime(inventory.libstdcxx).value_or(0));
  for (const HostCompiler& compiler : inventory.compilers) {
    if (compiler.kind == CompilerKind::Gcc && compiler.path.starts_with("/usr/bin/")) {
      newest = std::max(newest, compiler.version.part(0));
    }
  }
  return newest;
}

Inventory with_offer(Inventory inventory, const Offer& offer, Sources sources) {
  for (const CudaRelease& release : compatibility().releases) {
    const Packages packages = toolkit_packages(release.cuda, false);
    if (offer.toolkits &&
        ((sources.conda && !packages.conda.empty()) || (sources.wheels && !packages.wheels.empty()))) {
      inventory.toolkits.push_back({.version = release.cuda,
                                    .root = imagined,
                                    .nvcc = imagined,
                                    .headers = missing_torch_headers({}),
                                    .origins = {imagined}});
    }
  }
  for (int gcc = oldest_packaged_gcc; gcc <= offer.newest_gcc; ++gcc) {
    // Packages carry a series' last release, and a sysroot with an old glibc.
    inventory.compilers.push_back(
        {.version = {gcc, 5}, .path = imagined, .glibc = {2, 34}, .origins = {imagined}});
  }
  return inventory;
}

ToolchainPlan plan_for(const Toolchain& toolchain, const Inventory& inventory) {
  ToolchainPlan plan{.inventory = inventory};
  Packages& packages = plan.packages;
  if (toolchain.cuda.root == imagined) {
    packages = toolkit_packages(toolchain.cuda.version, toolchain.torch.has_value());
    plan.inventory.toolkits.push_back(toolchain.cuda);
  }
  if (toolchain.host.path == imagined) {
    const Packages gcc = gcc_packages(toolchain.host.version.part(0));
    packages.title += (packages.title.empty() ? "" : " and ") + gcc.title;
    packages.name += (packages.name.empty() ? "" : "-") + gcc.name;
    append(packages.conda, gcc.conda);
    packages.wheels.clear();
    plan.inventory.compilers.push_back(toolchain.host);
  }
  return plan;
}

}  // namespace

std::optional<ToolchainPlan> plan_toolchain(const Inventory& inventory, const Project& project,
                                            const Pins& pins, Sources sources) {
  const bool has_gcc = sources.conda && inventory.os == Os::Linux;
  const int loadable = has_gcc ? newest_loadable_gcc(inventory) : 0;
  const int newest = has_gcc ? compatibility().releases.back().max_gcc : 0;
  const std::vector<Offer> smallest_first{
      {}, {false, loadable}, {true, 0}, {true, loadable}, {false, newest}, {true, newest}};
  for (const bool must_be_complete : {true, false}) {
    for (const Offer& offer : project.profile.opencl ? std::vector<Offer>() : smallest_first) {
      const std::optional<Toolchain> toolchain =
          resolve(with_offer(inventory, offer, sources), project, pins).toolchain;
      if (toolchain &&
          (!must_be_complete || !toolchain->torch || missing_torch_headers(toolchain->cuda).empty())) {
        ToolchainPlan plan = plan_for(*toolchain, inventory);
        return plan.packages.title.empty() ? std::nullopt : std::optional(std::move(plan));
      }
    }
  }
  return std::nullopt;
}

}  // namespace gpubuild::fix
