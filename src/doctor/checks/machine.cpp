#include <fmt/format.h>

#include "base/lists.h"
#include "base/path.h"
#include "doctor/checks/checks.h"
#include "resolve/ranking.h"
#include "resolve/remedies.h"

namespace gpubuild {
namespace {

Finding no_gpu(const Inventory& inventory, Severity severity) {
  if (inventory.driver && !inventory.driver->problem.empty()) {
    return {"driver-not-working", severity,
            "the NVIDIA driver is installed but does not answer, so no kernel can run",
            inventory.driver->problem,
            "after a driver update, reboot; in a container, start it with --gpus all"};
  }
  if (!inventory.gpus.empty()) {
    return {"no-gpu", severity, "CUDA_VISIBLE_DEVICES hides every GPU, so no kernel can run",
            "CUDA_VISIBLE_DEVICES=" + inventory.variables.get("CUDA_VISIBLE_DEVICES"),
            "unset CUDA_VISIBLE_DEVICES"};
  }
  return {"no-gpu", severity, "there is no GPU to run a kernel on",
          inventory.driver ? "the NVIDIA driver lists none" : "no NVIDIA driver is installed",
          "building needs none; to run, install the NVIDIA driver or start the container with --gpus all"};
}

void check_memory(const Inventory& inventory, bool against_torch, Findings& findings) {
  const std::uint64_t memory = inventory.available_memory;
  const int jobs = std::max(parse_int(inventory.variables.get("MAX_JOBS")).value_or(1), 1);
  const int fitting = parallel_jobs(jobs, memory, against_torch);
  // parallel_jobs() never says 0.
  const bool one_fits = parallel_jobs(2, 2 * memory, against_torch) == 2;
  if (memory > 0 && (fitting < jobs || !one_fits)) {
    findings.push_back({"build-out-of-memory", Severity::Warning,
                        one_fits ? fmt::format("MAX_JOBS={} compilers may not fit in memory", jobs)
                                 : "even one compiler may not fit in memory",
                        fmt::format("{} MiB are free", memory >> 20),
                        one_fits
                            ? fmt::format("set MAX_JOBS={}, or unset it", fitting)
                            : "free some memory, add swap, or raise the limit of the container or of WSL"});
  }
}

void check_python(const Inventory& inventory, const Project& project, Findings& findings) {
  const bool needed = project.torch == TorchUse::Required || project.is_python();
  const Severity severity = needed ? Severity::Error : Severity::Warning;
  const std::optional<Python>& python = inventory.python;
  if (!python || !python->problem.empty()) {
    if (python ? !std::ranges::contains(python->origins, "--python") : needed) {
      findings.push_back({"python-not-found", severity, "there is no working Python",
                          python ? fmt::format("{} {}", python->path, python->problem) : "",
                          "activate an environment, or name one with --python"});
    }
    return;
  }
  if (!python->has_headers && (needed || (python->torch && project.torch != TorchUse::Unused))) {
    findings.push_back({"python-dev-files-missing", severity, "Python's headers are not installed",
                        "there is no Python.h in " + python->include_dir,
                        python_headers_advice(*python, inventory)});
  }
  if (project.is_python() && !python->packages.contains("setuptools")) {
    findings.push_back({"setuptools-missing", Severity::Error,
                        "setup.py needs setuptools, which is not installed", "",
                        pip_command(*python, "setuptools")});
  }
}

void check_torch_build(const Python& python, const Project& project, Findings& findings) {
  const Severity severity = project.torch == TorchUse::Required ? Severity::Error : Severity::Warning;
  if (!python.torch && project.torch == TorchUse::Required) {
    findings.push_back({"torch-not-installed", severity, "the project needs PyTorch, which is not installed",
                        fmt::format("{} has no torch package", python.path),
                        pip_command(python, "torch") + "\nor name an environment that has it with --python"});
  } else if (python.torch && python.torch->cuda.empty()) {
    findings.push_back({"torch-without-cuda", severity,
                        fmt::format("PyTorch {} is a {} build, which cannot build CUDA extensions",
                                    python.torch->version, python.torch->hip.empty() ? "CPU-only" : "ROCm"),
                        fmt::format("version.py in {} names no CUDA{}", python.torch->root,
                                    is_windows_path(python.path)
                                        ? "; on Windows, a plain `pip install torch` gives this build"
                                        : ""),
                        "install a CUDA build of PyTorch; pytorch.org/get-started gives the command"});
  }
}

void check_torch_use(const Inventory& inventory, const Project& project, const Toolchain& toolchain,
                     Findings& findings) {
  const Torch& torch = *toolchain.torch;
  for (const Gpu& gpu : inventory.visible_gpus()) {
    const auto runs = [&](const Arch& arch) { return arch.runs_on(gpu.sm); };
    if (!torch.archs.empty() && std::ranges::none_of(torch.archs, runs) &&
        std::ranges::any_of(toolchain.archs, runs)) {
      findings.push_back(
          {"no-kernel-image", Severity::Error,
           fmt::format("PyTorch {} has no kernels for the {} ({})", torch.version, gpu.name,
                       Arch{gpu.sm}.dotted()),
           "it was built for " + describe(torch.archs),
           fmt::format("install a PyTorch built with {} CUDA; another toolkit does not change it",
                       gpu.sm < torch.archs.front().sm ? "an older" : "a newer")});
      break;
    }
  }
  if (const Strings missing = missing_torch_headers(toolchain.cuda); !missing.empty()) {
    findings.push_back({"cuda-dev-headers-missing", Severity::Warning,
                        "the toolkit lacks library headers that most PyTorch extensions include",
                        fmt::format("there is no {} in {}", join(missing, ", "), toolchain.cuda.include_dir),
                        library_headers_advice(toolchain)});
  }
  if (project.torch == TorchUse::Required && inventory.tool("ninja") == nullptr) {
    findings.push_back({"ninja-missing", Severity::Warning,
                        "without Ninja, PyTorch compiles one file at a time and cannot compile on import", "",
                        pip_command(*toolchain.python, "ninja")});
  }
}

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

// Why CUDA has no GPU, when the PCI bus tells.
std::optional<Finding> unusable_card(const Inventory& inventory, Severity severity) {
  const auto nvidia = std::ranges::find(inventory.cards, "NVIDIA", &PciCard::vendor);
  if (inventory.cards.empty() || !inventory.gpus.empty() ||
      (nvidia != inventory.cards.end() && inventory.driver)) {
    return std::nullopt;
  }
  return nvidia != inventory.cards.end() ? driverless(*nvidia, inventory.os, severity)
                                         : other_vendor(inventory.cards, severity);
}

}  // namespace

Findings check_machine(const Inventory& inventory, const Project& project, const Resolution& resolution,
                       bool require_gpu) {
  Findings findings;
  if (inventory.visible_gpus().empty()) {
    const Severity severity = require_gpu ? Severity::Error : Severity::Warning;
    findings.push_back(unusable_card(inventory, severity).value_or(no_gpu(inventory, severity)));
  }
  check_memory(inventory, resolution.toolchain && resolution.toolchain->torch, findings);
  check_python(inventory, project, findings);
  if (inventory.python && inventory.python->problem.empty() && project.torch != TorchUse::Unused) {
    check_torch_build(*inventory.python, project, findings);
  }
  if (resolution.toolchain && resolution.toolchain->torch) {
    check_torch_use(inventory, project, *resolution.toolchain, findings);
  }
  append(findings, check_windows(inventory, project, resolution));
  return findings;
}

std::string describe(const PciCard& card) {
  if (card.name.empty()) {
    return fmt::format("{} GPU {}", card.vendor, card.id);
  }
  return card.name.starts_with(card.vendor) ? card.name : card.vendor + " " + card.name;
}

Findings check_opencl(const std::vector<OpenClDevice>& devices, bool are_needed) {
  Findings findings;
  if (are_needed && devices.empty()) {
    findings.push_back({"opencl-missing", Severity::Warning, "there is no OpenCL platform to run a kernel on",
                        "", "building needs none; to run, install the OpenCL driver of the GPU's maker"});
  }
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
