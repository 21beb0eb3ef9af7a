#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <stdexcept>

#include "base/embedded.h"
#include "platform/console.h"
#include "platform/host.h"
#include "platform/shared_library.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

constexpr unsigned thread_count = 256;

struct CheckFailed : std::runtime_error {
  CheckFailed(std::string_view kind, std::string_view reason)
      : runtime_error(fmt::format("{}\t{}", kind, reason)) {}
};

// The driver API, whose handles are all pointers. The arguments must have the types that cuda.h declares.
class DriverApi {
 public:
  DriverApi() : library_(SharedLibrary::open(name_)) {
    if (!library_) {
      throw CheckFailed("initialization", fmt::format("{} cannot be loaded", name_));
    }
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int status = find<Arguments...>(name)(arguments...);
    if (status != 0) {
      const char* error = nullptr;
      find<int, const char**>("cuGetErrorName")(status, &error);
      const std::string_view kind = error != nullptr ? error : "unknown";
      throw CheckFailed(kind, fmt::format("{} ({}), from {}", kind, status, name));
    }
  }

 private:
  template <typename... Arguments>
  auto find(const char* name) const -> int (*)(Arguments...) {
    auto* function = library_->function<int(Arguments...)>(name);
    if (function == nullptr) {
      throw CheckFailed("initialization", fmt::format("{} has no {}", name_, name));
    }
    return function;
  }

  std::string name_ = host_os == Os::Windows ? "nvcuda.dll" : "libcuda.so.1";
  std::optional<SharedLibrary> library_;
};

void square_indices() {
  using Handle = void*;
  const DriverApi driver;
  const std::string ptx(embedded_file("src/smoke/kernels/proof/driver.ptx"));
  int device = 0;
  Handle context = nullptr;
  Handle module = nullptr;
  Handle kernel = nullptr;
  std::uint64_t on_device = 0;
  std::array<unsigned, thread_count> squares{};
  std::array<void*, 1> parameters{&on_device};

  driver.call("cuInit", 0U);
  driver.call("cuDeviceGet", &device, 0);
  driver.call("cuDevicePrimaryCtxRetain", &context, device);
  driver.call("cuCtxSetCurrent", context);
  driver.call("cuModuleLoadData", &module, ptx.c_str());
  driver.call("cuModuleGetFunction", &kernel, module, "square_indices");
  driver.call("cuMemAlloc_v2", &on_device, sizeof squares);
  driver.call("cuMemcpyHtoD_v2", on_device, squares.data(), sizeof squares);
  driver.call("cuLaunchKernel", kernel, 1U, 1U, 1U, thread_count, 1U, 1U, 0U, Handle(), parameters.data(),
              Handle());
  driver.call("cuMemcpyDtoH_v2", squares.data(), on_device, sizeof squares);
  for (unsigned i = 0; i < thread_count; ++i) {
    if (squares[i] != i * i + 1) {
      throw CheckFailed("wrong", fmt::format("element {} is {}, not {}", i, squares[i], i * i + 1));
    }
  }
}

}  // namespace

int run_driver_check() {
  print(Stream::Out, fmt::format("\n@smoke\tstart\t{}\n", driver_check_name));
  try {
    square_indices();
  } catch (const CheckFailed& failure) {
    print(Stream::Out, fmt::format("\n@smoke\tfailed\t{}\t{}\n", driver_check_name, failure.what()));
    return 1;
  }
  print(Stream::Out, fmt::format("\n@smoke\tpassed\t{}\n", driver_check_name));
  return 0;
}

}  // namespace gpubuild::smoke
