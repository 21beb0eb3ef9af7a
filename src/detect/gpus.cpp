#include "base/deadline.h"
#include "detect/detectors.h"
#include "detect/nvml.h"
#include "detect/visible_devices.h"

namespace gpubuild {
namespace {

using Graphics = std::pair<std::optional<Driver>, std::vector<Gpu>>;

std::optional<Gpu> read_gpu(const Nvml& nvml, unsigned index) {
  Nvml::Device device = nullptr;
  int first = 0;
  int second = 0;
  // A card that the container may not open is counted but has no handle.
  if (nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &device) != Nvml::success ||
      nvml.call("nvmlDeviceGetCudaComputeCapability", device, &first, &second) != Nvml::success) {
    return std::nullopt;
  }
  struct {
    unsigned long long total, free, used;
  } memory{};
  nvml.call("nvmlDeviceGetMemoryInfo", device, &memory);
  return Gpu{.index = static_cast<int>(index),
             .name = nvml.text("nvmlDeviceGetName", device),
             .uuid = nvml.text("nvmlDeviceGetUUID", device),
             .sm = (first * 10) + second,
             .memory = memory.total};
}

Graphics ask_driver() {
  const std::optional<Nvml> nvml = Nvml::open();
  if (!nvml) {
    return {};
  }
  Driver driver{.origins = {"NVML"}};
  if (const int status = nvml->call("nvmlInit_v2"); status != Nvml::success) {
    driver.problem = nvml->describe_status(status);
    return {driver, {}};
  }
  driver.version = Version::leading(nvml->text("nvmlSystemGetDriverVersion"));
  int cuda = 0;
  if (nvml->call("nvmlSystemGetCudaDriverVersion_v2", &cuda) == Nvml::success ||
      nvml->call("nvmlSystemGetCudaDriverVersion", &cuda) == Nvml::success) {
    driver.cuda = {cuda / 1000, cuda % 1000 / 10};
  }
  unsigned count = 0;
  nvml->call("nvmlDeviceGetCount_v2", &count);
  std::vector<Gpu> gpus;
  for (unsigned index = 0; index < count; ++index) {
    if (std::optional<Gpu> gpu = read_gpu(*nvml, index)) {
      gpus.push_back(*gpu);
    }
  }
  return {driver, gpus};
}

}  // namespace

Graphics detect_gpus(const Variables& environment) {
  Graphics graphics =
      within<Graphics>(probe_time_limit, ask_driver)
          .value_or(Graphics{Driver{.origins = {"NVML"}, .problem = "NVML did not answer in time"}, {}});
  mark_visible(graphics.second, environment);
  return graphics;
}

}  // namespace gpubuild
