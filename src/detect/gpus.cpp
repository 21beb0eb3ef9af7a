#include "detect/gpus.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/path.h"
#include "detect/detectors.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/windows_only.h"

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

std::string vendor_name(std::string_view id) {
  static const std::map<std::string_view, std::string> names{
      {"10de", "NVIDIA"}, {"1002", "AMD"}, {"8086", "Intel"}};
  const auto name = names.find(id);
  return name == names.end() ? "" : name->second;
}

// pci.ids has a line for each vendor, and under it an indented one for each device.
std::string listed_name(const std::string& vendor, const std::string& device, const Search& search) {
  for (const char* place : {"usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids"}) {
    const std::string list = try_read(search.system_path(place)).value_or("");
    for (std::string_view rest = after(after(list, "\n" + vendor + "  "), "\n");
         rest.starts_with('\t') || rest.starts_with('#'); rest = after(rest, "\n")) {
      if (rest.starts_with("\t" + device + "  ")) {
        return std::string(trim(after(before(rest, "\n"), "  ")));
      }
    }
  }
  return "";
}

std::vector<PciCard> cards_in_sysfs(const Search& search) {
  std::vector<PciCard> cards;
  for (const std::string& folder : find_paths(search.system_path("sys/bus/pci/devices"), "*")) {
    const auto number = [&](const char* name) {
      return std::string(trim(after(try_read(join_path(folder, name), 16).value_or(""), "0x")));
    };
    // Class 3 is a display controller. AMD's Instinct cards are in 0x12, with the other accelerators.
    const std::string kind = number("class").substr(0, 2);
    const std::string vendor = kind == "03" || kind == "12" ? number("vendor") : "";
    if (!vendor_name(vendor).empty() && (kind == "03" || vendor == "1002")) {
      const std::string device = number("device");
      cards.push_back({vendor_name(vendor), vendor + ":" + device, listed_name(vendor, device, search),
                       file_name(link_target(join_path(folder, "driver")))});
    }
  }
  return cards;
}

std::vector<PciCard> cards_in_registry() {
  const std::string bus = "SYSTEM\\CurrentControlSet\\Enum\\PCI";
  std::vector<PciCard> cards;
  for (const std::string& model : registry_subkeys(bus)) {
    const std::string vendor = to_lower(after(model, "VEN_").substr(0, 4));
    for (const std::string& instance :
         vendor_name(vendor).empty() ? Strings() : registry_subkeys(bus + "\\" + model)) {
      const std::string key = bus + "\\" + model + "\\" + instance;
      const auto value = [&](const char* name) {
        const Strings values = registry_values(key, name);
        return values.empty() ? "" : values.front();
      };
      // A card that was taken out keeps its key, but not the volatile Control under it.
      if (to_lower(value("ClassGUID")).starts_with("{4d36e968-") &&
          std::ranges::contains(registry_subkeys(key), "Control")) {
        const std::string description = value("DeviceDesc");
        cards.push_back({vendor_name(vendor), vendor + ":" + to_lower(after(model, "DEV_").substr(0, 4)),
                         description.substr(description.rfind(';') + 1), value("Service")});
      }
    }
  }
  return cards;
}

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
    constexpr int driver_not_loaded = 9;
    driver.is_loaded = status != driver_not_loaded;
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

std::optional<Nvml> Nvml::open() {
  const Strings names = host_os == Os::Windows
                            ? Strings{"nvml.dll", join_path(process_environment().get("ProgramFiles"),
                                                            "NVIDIA Corporation/NVSMI/nvml.dll")}
                            : Strings{"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"};
  for (const std::string& name : names) {
    if (const std::optional<SharedLibrary> library = SharedLibrary::open(name)) {
      return Nvml(*library);
    }
  }
  return std::nullopt;
}

std::string Nvml::describe_status(int status) const {
  auto* describe = library_.function<const char*(int)>("nvmlErrorString");
  const char* text = describe != nullptr ? describe(status) : nullptr;
  return (text != nullptr ? std::string(text) + ", " : "") + "NVML error " + std::to_string(status);
}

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

std::vector<PciCard> detect_cards(const Search& search) {
  return search.environment().os() == Os::Windows ? cards_in_registry() : cards_in_sysfs(search);
}

Graphics detect_gpus(const Variables& environment) {
  Graphics graphics =
      result_within<Graphics>(probe_time_limit, ask_driver)
          .value_or(Graphics{Driver{.origins = {"NVML"}, .problem = "NVML did not answer in time"}, {}});
  mark_visible(graphics.second, environment);
  return graphics;
}

}  // namespace gpubuild
