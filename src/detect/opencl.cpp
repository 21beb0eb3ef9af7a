#include "detect/opencl.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "base/error.h"
#include "base/path.h"
#include "platform/console.h"
#include "platform/host.h"
#include "platform/process.h"
#include "platform/shared_library.h"

namespace gpubuild {
namespace {

using Handle = void*;
using Count = std::uint32_t;
using Flags = std::uint64_t;

constexpr Count platform_name = 0x0902;
constexpr Count device_name = 0x102B;
constexpr Flags all_devices = 0xFFFFFFFF;
constexpr Flags write_only = 2;
constexpr Count most_listed = 32;
constexpr std::size_t work_items = 1024;
constexpr std::chrono::seconds platform_time_limit{60};  // the first build of a kernel is slow

// OpenCL 1.0's calls. The arguments must have the types that cl.h declares.
class OpenCl {
 public:
  explicit OpenCl(SharedLibrary library) : library_(library) {}

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    check(name, find<std::int32_t, Arguments...>(name)(arguments...));
  }

  template <typename... Arguments>
  Handle create(const char* name, Arguments... arguments) const {
    std::int32_t status = 0;
    Handle made = find<Handle, Arguments..., std::int32_t*>(name)(arguments..., &status);
    check(name, status);
    return made;
  }

  // "None" is an error status in these calls.
  template <typename... Arguments>
  std::vector<Handle> list(const char* name, Arguments... arguments) const {
    std::vector<Handle> handles(most_listed);
    Count count = 0;
    const bool ok = find<std::int32_t, Arguments..., Count, Handle*, Count*>(name)(
                        arguments..., most_listed, handles.data(), &count) == 0;
    handles.resize(ok ? std::min(count, most_listed) : 0);
    return handles;
  }

  std::string text(const char* name, Handle subject, Count property) const {
    std::array<char, 1024> buffer{};
    call(name, subject, property, buffer.size() - 1, buffer.data(), nullptr);
    return buffer.data();
  }

 private:
  template <typename Result, typename... Arguments>
  Result (*find(const char* name) const)(Arguments...) {
    auto* function = library_.function<Result(Arguments...)>(name);
    if (function == nullptr) {
      throw Error(fmt::format("the OpenCL library has no {}", name));
    }
    return function;
  }

  static void check(const char* name, std::int32_t status) {
    if (status != 0) {
      throw Error(fmt::format("{} returned {}", name, status));
    }
  }

  SharedLibrary library_;
};

// The process ends soon after, which releases everything.
void run_kernel(const OpenCl& cl, Handle device) {
  const char* source =
      "__kernel void square(__global uint* out) { uint i = get_global_id(0); out[i] = i * i + 1; }";
  std::array<Count, work_items> results{};
  Handle context = cl.create("clCreateContext", nullptr, Count{1}, &device, nullptr, nullptr);
  Handle queue = cl.create("clCreateCommandQueue", context, device, Flags{0});
  Handle program = cl.create("clCreateProgramWithSource", context, Count{1}, &source, nullptr);
  cl.call("clBuildProgram", program, Count{1}, &device, "", nullptr, nullptr);
  Handle kernel = cl.create("clCreateKernel", program, "square");
  Handle buffer = cl.create("clCreateBuffer", context, write_only, sizeof results, nullptr);
  cl.call("clSetKernelArg", kernel, Count{0}, sizeof(Handle), &buffer);
  cl.call("clEnqueueNDRangeKernel", queue, kernel, Count{1}, nullptr, &work_items, nullptr, Count{0}, nullptr,
          nullptr);
  cl.call("clEnqueueReadBuffer", queue, buffer, Count{1}, std::size_t{0}, sizeof results, results.data(),
          Count{0}, nullptr, nullptr);
  for (Count i = 0; i < results.size(); ++i) {
    if (results[i] != i * i + 1) {
      throw Error(fmt::format("element {} of the result is {}, not {}", i, results[i], i * i + 1));
    }
  }
}

void say(std::string_view key, std::string_view value) {
  print(Stream::Out, fmt::format("\nopencl {}\t{}\n", key, value));
}

// What one process said, among whatever the driver printed. Nothing if there is no such platform.
std::vector<OpenClDevice> devices_from(const ProcessResult& result) {
  std::vector<OpenClDevice> devices;
  for (const std::string_view line : lines_of(result.output)) {
    const std::string_view key = before(line, "\t");
    const std::string value(trim(after(line, "\t")));
    if (key == "opencl platform") {
      devices.push_back(
          {value, "", result.ok() ? "it has no device" : "its process " + result.describe_end()});
    } else if (key == "opencl device" && !devices.empty()) {
      if (!devices.back().name.empty()) {
        devices.push_back({devices.back().platform});
      }
      devices.back().name = value;
      devices.back().problem = "its process " + result.describe_end();
    } else if (key == "opencl result" && !devices.empty()) {
      devices.back().problem = value;
    }
  }
  return devices;
}

}  // namespace

void run_opencl_platform(int index) {
  const std::optional<SharedLibrary> library =
      SharedLibrary::open(host_os == Os::Windows ? "OpenCL.dll" : "libOpenCL.so.1");
  if (!library) {
    return;
  }
  const OpenCl cl(*library);
  const std::vector<Handle> platforms = cl.list("clGetPlatformIDs");
  if (static_cast<std::size_t>(index) >= platforms.size()) {
    return;
  }
  say("platform", cl.text("clGetPlatformInfo", platforms[index], platform_name));
  for (Handle device : cl.list("clGetDeviceIDs", platforms[index], all_devices)) {
    say("device", cl.text("clGetDeviceInfo", device, device_name));
    try {
      run_kernel(cl, device);
      say("result", "");
    } catch (const Error& error) {
      say("result", error.what());
    }
  }
}

std::vector<OpenClDevice> try_opencl(const Variables& environment, const std::string& cache_folder) {
  Command command{
      .program = own_program_path(), .environment = environment, .time_limit = platform_time_limit};
  if (!cache_folder.empty() && !environment.has("POCL_CACHE_DIR")) {
    command.environment.set("POCL_CACHE_DIR", join_path(cache_folder, "pocl"));
  }
  std::vector<OpenClDevice> all;
  for (Count index = 0; index < most_listed; ++index) {
    command.arguments = {opencl_argument, std::to_string(index)};
    const ProcessResult result = run_process(command);
    const std::vector<OpenClDevice> devices = devices_from(result);
    if (devices.empty()) {
      if (!result.ok()) {
        all.push_back({"the loader", "a driver", "listing the platforms " + result.describe_end()});
      }
      break;
    }
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

}  // namespace gpubuild
