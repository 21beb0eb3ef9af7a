#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "detect/search.h"
#include "model/inventory.h"
#include "platform/shared_library.h"

namespace gpubuild {

// NVIDIA's management library, opened at run time so that gpubuild starts without a driver.
class Nvml {
 public:
  using Device = struct NvmlDevice*;
  static constexpr int success = 0;

  // Nothing when no driver is installed. Call "nvmlInit_v2" next.
  static std::optional<Nvml> open();

  // Calls a function of nvml.h by name and returns its status. The arguments must have its parameters' types.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    constexpr int function_not_found = 13;
    auto* function = library_.function<int(Arguments...)>(name);
    return function != nullptr ? function(arguments...) : function_not_found;
  }

  // For the functions whose last parameters are a buffer and its size. Empty on failure.
  template <typename... Arguments>
  std::string text(const char* name, Arguments... arguments) const {
    std::array<char, 256> buffer{};
    call(name, arguments..., buffer.data(), static_cast<unsigned>(buffer.size() - 1));
    return buffer.data();
  }

  std::string describe_status(int status) const;

 private:
  explicit Nvml(SharedLibrary library) : library_(library) {}

  SharedLibrary library_;
};

// Sets each GPU's `visible` as CUDA reads CUDA_VISIBLE_DEVICES, which NVML ignores. Pure.
void mark_visible(std::vector<Gpu>& gpus, const Variables& environment);

// NVIDIA's, AMD's and Intel's GPUs, from sysfs or the registry. Needs no driver.
std::vector<PciCard> detect_cards(const Search& search);

}  // namespace gpubuild
