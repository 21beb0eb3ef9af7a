#include "diagnose/other_gpus.h"

#include <fmt/format.h>

#include "base/lists.h"

namespace gpubuild {
namespace {

Finding driverless(const PciCard& card, Os os, Severity severity) {
  Finding finding{
      "driver-not-installed", severity,
      fmt::format("the {} has no NVIDIA driver, so no kernel can run", describe(card)),
      fmt::format("PCI device {} is held by {}", card.id, card.driver.empty() ? "no driver" : card.driver),
      os == Os::Windows
          ? "install the driver from nvidia.com/drivers"
          : "install your distribution's NVIDIA driver (on Ubuntu: sudo ubuntu-drivers install) and reboot"};
  if (card.driver == "nvidia") {
    finding.evidence += ", but the driver's library libnvidia-ml.so.1 is not here";
    finding.fix = "start the container with --gpus all, or install the driver's compute libraries";
  } else if (card.driver == "vfio-pci") {
    finding.fix =
        "the card is set aside for a virtual machine: run there, or give it back to NVIDIA's driver";
  }
  return finding;
}

Finding other_vendor(const std::vector<PciCard>& cards, Severity severity) {
  Strings names;
  Strings ways;
  for (const PciCard& card : cards) {
    add_once(names, describe(card));
    add_once(ways,
             card.vendor == "AMD"
                 ? "on AMD, ROCm runs PyTorch and HIP ports of CUDA source (hipify), but only on the cards "
                   "that AMD lists"
                 : "on Intel, oneAPI runs PyTorch's XPU build and SYCL ports of CUDA source (SYCLomatic)");
  }
  ways.emplace_back("chipStar and Coriander translate some CUDA source to OpenCL, without cuDNN or PyTorch");
  ways.emplace_back("you can still compile CUDA here for another machine: name its GPU with --arch");
  return {"gpu-not-nvidia", severity,
          "CUDA runs only on NVIDIA's GPUs; no driver or toolkit makes it run on this machine's",
          "the PCI bus has " + join(names, " and "), join(ways, "\n")};
}

}  // namespace

std::string describe(const PciCard& card) {
  if (card.name.empty()) {
    return fmt::format("{} GPU {}", card.vendor, card.id);
  }
  return card.name.starts_with(card.vendor) ? card.name : card.vendor + " " + card.name;
}

std::optional<Finding> unusable_card(const Inventory& inventory, Severity severity) {
  const auto nvidia = std::ranges::find(inventory.cards, "NVIDIA", &PciCard::vendor);
  if (inventory.cards.empty() || !inventory.gpus.empty() ||
      (nvidia != inventory.cards.end() && inventory.driver)) {
    return std::nullopt;
  }
  return nvidia != inventory.cards.end() ? driverless(*nvidia, inventory.os, severity)
                                         : other_vendor(inventory.cards, severity);
}

Findings check_opencl(const std::vector<OpenClDevice>& devices) {
  Findings findings;
  for (const OpenClDevice& device : devices) {
    if (!device.name.empty() && !device.problem.empty()) {
      findings.push_back({"opencl-not-working", Severity::Warning,
                          fmt::format("{} of {} cannot run an OpenCL kernel", device.name, device.platform),
                          device.problem, "update or remove that OpenCL driver"});
    }
  }
  return findings;
}

}  // namespace gpubuild
