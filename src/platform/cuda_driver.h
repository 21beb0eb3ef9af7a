#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "platform/shared_library.h"

namespace gpubuild {

struct DriverError : std::runtime_error {
  DriverError(std::string name, const std::string& reason) : runtime_error(reason), kind(std::move(name)) {}

  std::string kind;  // the driver's name for it, or "initialization"
};

// NVIDIA's driver API, whose handles are all pointers. Everything here throws DriverError.
class CudaDriver {
 public:
  CudaDriver();

  // The arguments must have the types that cuda.h declares.
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    auto* function = library_->function<int(Arguments...)>(name);
    check(name, function == nullptr ? std::nullopt : std::optional(function(arguments...)));
  }
  // Makes its context the current one.
  void use(int device) const;

 private:
  void check(const char* name, std::optional<int> status) const;

  std::optional<SharedLibrary> library_;
};

}  // namespace gpubuild
