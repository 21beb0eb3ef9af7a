#include "detect/visible_devices.h"

#include <algorithm>

namespace gpubuild {
namespace {

// `gpus` is in CUDA's order. Null for an entry that names no GPU or more than one.
Gpu* named_by(std::string_view entry, const std::vector<Gpu*>& gpus) {
  if (const std::optional<int> index = leading_int(entry)) {
    return static_cast<std::size_t>(*index) < gpus.size() ? gpus[*index] : nullptr;
  }
  const std::string_view uuid = entry.starts_with("MIG-GPU-") ? before(entry.substr(4), "/") : entry;
  const auto matches = [&](const Gpu* gpu) {
    return uuid.starts_with("GPU-") && gpu->uuid.starts_with(uuid);
  };
  return std::ranges::count_if(gpus, matches) == 1 ? *std::ranges::find_if(gpus, matches) : nullptr;
}

}  // namespace

void mark_visible(std::vector<Gpu>& gpus, const Variables& environment) {
  const std::string list = environment.get("CUDA_VISIBLE_DEVICES");
  // A MIG instance's own id does not say which card holds it, so every card counts.
  const bool all =
      !environment.has("CUDA_VISIBLE_DEVICES") || (list.starts_with("MIG-") && !list.starts_with("MIG-GPU-"));
  std::vector<Gpu*> ordered;
  for (Gpu& gpu : gpus) {
    gpu.visible = all;
    ordered.push_back(&gpu);
  }
  // CUDA counts the fastest first by an unpublished measure; the newest architecture stands in for it.
  if (environment.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID") {
    std::ranges::stable_sort(ordered, std::greater(), &Gpu::sm);
  }
  for (std::string_view rest = list; !all && !rest.empty(); rest = after(rest, ",")) {
    Gpu* gpu = named_by(trim(before(rest, ",")), ordered);
    if (gpu == nullptr) {
      break;
    }
    gpu->visible = true;
  }
}

}  // namespace gpubuild
