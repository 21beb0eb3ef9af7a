#include "platform/cuda_driver.h"

#include <fmt/format.h>

#include "base/os.h"
#include "platform/host.h"

namespace gpubuild {
namespace {

constexpr const char* driver_library = host_os == Os::Windows ? "nvcuda.dll" : "libcuda.so.1";

}  // namespace

CudaDriver::CudaDriver() : library_(SharedLibrary::open(driver_library)) {
  if (!library_) {
    throw DriverError("initialization", fmt::format("{} cannot be loaded", driver_library));
  }
  call("cuInit", 0U);
}

void CudaDriver::use(int device) const {
  void* context = nullptr;
  call("cuDevicePrimaryCtxRetain", &context, device);
  call("cuCtxSetCurrent", context);
}

void CudaDriver::check(const char* name, std::optional<int> status) const {
  if (!status) {
    throw DriverError("initialization", fmt::format("{} has no {}", driver_library, name));
  }
  if (*status != 0) {
    const char* error = nullptr;
    if (auto* name_of = library_->function<int(int, const char**)>("cuGetErrorName")) {
      name_of(*status, &error);
    }
    const std::string kind = error != nullptr ? error : "unknown";
    throw DriverError(kind, fmt::format("{} ({}), from {}", kind, *status, name));
  }
}

}  // namespace gpubuild
