#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "base/embedded.h"
#include "platform/console.h"
#include "platform/cuda_driver.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

constexpr unsigned thread_count = 256;

void square_indices() {
  using Handle = void*;
  const CudaDriver driver;
  const std::string ptx(embedded_file("src/smoke/kernels/proof/driver.ptx"));
  int device = 0;
  Handle module = nullptr;
  Handle kernel = nullptr;
  std::uint64_t on_device = 0;
  std::array<unsigned, thread_count> squares{};
  std::array<void*, 1> parameters{&on_device};

  driver.call("cuDeviceGet", &device, 0);
  driver.use(device);
  driver.call("cuModuleLoadData", &module, ptx.c_str());
  driver.call("cuModuleGetFunction", &kernel, module, "square_indices");
  driver.call("cuMemAlloc_v2", &on_device, sizeof squares);
  driver.call("cuMemcpyHtoD_v2", on_device, squares.data(), sizeof squares);
  driver.call("cuLaunchKernel", kernel, 1U, 1U, 1U, thread_count, 1U, 1U, 0U, Handle(), parameters.data(),
              Handle());
  driver.call("cuMemcpyDtoH_v2", squares.data(), on_device, sizeof squares);
  for (unsigned i = 0; i < thread_count; ++i) {
    if (squares[i] != i * i + 1) {
      throw DriverError("wrong", fmt::format("element {} is {}, not {}", i, squares[i], i * i + 1));
    }
  }
}

}  // namespace

int run_driver_check() {
  print(Stream::Out, fmt::format("\n@smoke\tstart\t{}\n", driver_check_name));
  try {
    square_indices();
  } catch (const DriverError& failure) {
    print(Stream::Out,
          fmt::format("\n@smoke\tfailed\t{}\t{}\t{}\n", driver_check_name, failure.kind, failure.what()));
    return 1;
  }
  print(Stream::Out, fmt::format("\n@smoke\tpassed\t{}\n", driver_check_name));
  return 0;
}

}  // namespace gpubuild::smoke
