#include <fmt/format.h>

#include "doctor/checks/checks.h"
#include "report/commands.h"
#include "report/layout.h"

namespace gpubuild {
namespace {

std::string gibibytes(std::uint64_t bytes) {
  return fmt::format("{} GiB", (bytes + (1U << 29)) >> 30);
}

template <typename Installed>
void add_installed(Rows& rows, const std::string& label, const std::string& name, const std::string& place,
                   const Installed& installed) {
  rows.add(label, name.empty() ? "?" : name, fmt::format("{} [{}]", place, join(installed.origins, ", ")));
  if (!installed.problem.empty()) {
    rows.add(label, "", "unusable: " + installed.problem);
  }
}

void add_windows(Rows& rows, const Inventory& inventory) {
  for (const VisualStudio& studio : inventory.studios) {
    add_installed(rows, "Studio", studio.version.first(3).str(),
                  fmt::format("{}{}{}, {}", describe(studio), studio.incomplete ? ", incomplete" : "",
                              studio.awaits_reboot ? ", awaiting a restart" : "", studio.root),
                  studio);
  }
  for (const WindowsSdk& sdk : inventory.sdks) {
    add_installed(rows, "SDK", sdk.version.str(), sdk.root, sdk);
  }
  if (inventory.subsystem != Subsystem::None) {
    rows.add("Under", std::string(name_of(inventory.subsystem)));
  }
  for (const Tool& tool : inventory.foreign_tools) {
    add_installed(rows, "Foreign", tool.name, tool.path, tool);
  }
}

}  // namespace

std::string gpu_text(const Gpu& gpu) {
  return fmt::format("architecture {}, {}", Arch{gpu.sm}.dotted(), gibibytes(gpu.memory));
}

std::string torch_text(const Torch& torch) {
  if (!torch.cuda.empty()) {
    return "built with CUDA " + torch.cuda.str();
  }
  return torch.hip.empty() ? "CPU only" : "built with ROCm " + torch.hip.str();
}

std::string inventory_text(const Inventory& inventory, const Style& style) {
  Rows rows;
  rows.add(
      "System",
      fmt::format("{} {}",
                  inventory.distribution.empty() ? name_of(inventory.os) : inventory.distribution.front(),
                  inventory.processor),
      fmt::format("{}{}, {} free", inventory.glibc.empty() ? "" : "glibc " + inventory.glibc.str() + ", ",
                  count_of(inventory.cores, "core"), gibibytes(inventory.available_memory)));
  for (const CudaToolkit& toolkit : inventory.toolkits) {
    add_installed(
        rows, "CUDA",
        fmt::format("{} {}", toolkit.version.empty() ? "?" : toolkit.version.str(), name_of(toolkit.layout)),
        toolkit.root, toolkit);
  }
  if (inventory.toolkits.empty()) {
    rows.add("CUDA", "none");
  }
  for (const HostCompiler& compiler : inventory.compilers) {
    add_installed(rows, "Compiler", describe(compiler), compiler.path, compiler);
  }
  if (inventory.compilers.empty()) {
    rows.add("Compiler", "none");
  }
  add_windows(rows, inventory);
  if (const std::optional<Python>& python = inventory.python) {
    add_installed(rows, "Python", python->version.str(), python->path, *python);
    if (python->problem.empty()) {
      rows.add("Python", python->has_headers ? "headers" : "no headers", python->include_dir);
    }
    if (python->torch) {
      rows.add("PyTorch", python->torch->version,
               fmt::format("{}, {}", python->torch->root, torch_text(*python->torch)));
    }
  }
  for (const Tool& tool : inventory.tools) {
    add_installed(rows, tool.name, tool.version.str(), tool.path, tool);
  }
  if (const std::optional<Driver>& driver = inventory.driver) {
    add_installed(rows, "Driver", driver->version.str(),
                  "runs CUDA up to " + (driver->cuda.empty() ? "?" : driver->cuda.str()), *driver);
  } else {
    rows.add("Driver", "none");
  }
  for (const Gpu& gpu : inventory.gpus) {
    rows.add("GPU", fmt::format("{}: {}", gpu.index, gpu.name),
             gpu_text(gpu) + (gpu.visible ? "" : ", hidden by CUDA_VISIBLE_DEVICES"));
  }
  for (const PciCard& card : inventory.cards) {
    rows.add("PCI card", describe(card), card.driver.empty() ? "no driver" : "driver " + card.driver);
  }
  return rows.text(style);
}

}  // namespace gpubuild
