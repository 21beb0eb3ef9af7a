#include "detect/pci.h"

#include <algorithm>

#include "base/path.h"
#include "platform/files.h"
#include "platform/registry.h"

namespace gpubuild {
namespace {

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

}  // namespace

std::vector<PciCard> detect_cards(const Search& search) {
  return search.environment().os() == Os::Windows ? cards_in_registry() : cards_in_sysfs(search);
}

}  // namespace gpubuild
