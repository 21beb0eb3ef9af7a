#include "builder/device_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "platform/console.h"
#include "platform/cuda_driver.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/input.h"
#include "platform/process.h"

namespace gpubuild {
namespace {

constexpr std::string_view loader_done = "gpubuild: the driver has answered";
constexpr std::string_view loader_refusal = "gpubuild: refused ";

bool runs_on(const Archs& held, int sm) {
  return std::ranges::any_of(held, [&](const Arch& arch) { return arch.runs_on(sm); });
}

// Code for 9.0 runs on a 9.0a target, but without the instructions that the suffix asks for.
bool serves(const Archs& held, const Arch& target) {
  return std::ranges::any_of(held, [&](const Arch& arch) {
    return arch.runs_on(target.sm) &&
           (target.suffix.empty() || arch.suffix == "a" || arch.suffix == target.suffix);
  });
}

// NVIDIA's static libraries hold objects for one architecture each, and choose among them as they run.
void drop_toolkits_objects(std::vector<DeviceObject>& objects, std::string_view bytes,
                           const CudaToolkit& cuda) {
  constexpr std::size_t piece = 16 << 20;
  constexpr std::size_t head = 256;
  for (const std::string& library : objects.empty() ? Strings() : find_paths(cuda.library_dir, "lib*.a")) {
    for (std::uint64_t at = 0; at < file_size(library).value_or(0) && !objects.empty(); at += piece) {
      const std::string text = read_range(library, at, piece + head);
      std::set<std::string_view> heads;
      for (std::size_t start = text.find(fatbin_start); start != std::string::npos;
           start = text.find(fatbin_start, start + 1)) {
        heads.insert(std::string_view(text).substr(start, head));
      }
      std::erase_if(objects, [&](const DeviceObject& object) {
        return heads.contains(bytes.substr(object.offset, head));
      });
    }
  }
}

Finding lacking(const std::string& file, Severity severity, std::string_view what, const Archs& missing,
                const Archs& held) {
  return {"no-kernel-image",
          severity,
          fmt::format("{} holds no code for architecture {}", what, describe(missing)),
          "it was compiled for " + describe(held),
          "the build script names its own architectures: remove them, so that the settings apply",
          file};
}

void load_on_current_gpu(const CudaDriver& driver, int sm, const Strings& paths) {
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const std::string bytes = read_file(paths[index], largest_binary);
    for (const DeviceObject& object : read_binary(bytes).objects) {
      if (!object.is_linked || !object.has_kernels || !runs_on(object.archs, sm)) {
        continue;
      }
      const std::string image = bytes.substr(object.offset, object.size);  // aligned, as the driver wants
      void* module = nullptr;
      try {
        driver.call("cuModuleLoadData", &module, image.data());
      } catch (const DriverError& error) {
        print(Stream::Out, fmt::format("\n{}{} {}\n", loader_refusal, index, error.what()));
        break;
      }
      driver.call("cuModuleUnload", module);
    }
  }
}

}  // namespace

Findings check_device_code(const std::string& file, std::string_view bytes, const BinaryFacts& facts,
                           const Toolchain& toolchain) {
  const auto unserved = [&](const Archs& held) {
    Archs missing = toolchain.archs;
    std::erase_if(missing, [&](const Arch& target) { return serves(held, target); });
    return missing;
  };
  // A default list is a guess, which a project may narrow.
  const Severity severity = toolchain.archs_are_guessed ? Severity::Warning : Severity::Error;
  if (facts.objects.empty()) {
    return {};
  }
  if (const Archs missing = unserved(facts.archs()); !missing.empty()) {
    return {lacking(file, severity, "the result", missing, facts.archs())};
  }
  std::vector<DeviceObject> partial = facts.objects;
  std::erase_if(partial, [&](const DeviceObject& object) {
    return !object.has_kernels || unserved(object.archs).empty();
  });
  drop_toolkits_objects(partial, bytes, toolchain.cuda);
  // Kernels for one chip alone stand beside general ones, and the program chooses.
  const auto is_general = [&](const DeviceObject& object) {
    return std::ranges::all_of(object.archs, [](const Arch& arch) { return arch.suffix.empty(); });
  };
  if (!partial.empty()) {
    const auto general = std::ranges::find_if(partial, is_general);
    const Archs& held = (general == partial.end() ? partial.front() : *general).archs;
    return {lacking(file, general == partial.end() ? Severity::Warning : severity,
                    "one of the CUDA files in the result", unserved(held), held)};
  }
  Archs compiled_late = toolchain.archs;
  std::erase_if(compiled_late, [&](const Arch& target) {
    return std::ranges::none_of(facts.objects, [&](const DeviceObject& object) {
      return object.has_kernels && runs_on(object.archs, target.sm) &&
             std::ranges::none_of(object.archs,
                                  [&](const Arch& arch) { return arch.runs_natively_on(target.sm); });
    });
  });
  if (compiled_late.empty() || toolchain.archs_are_guessed) {
    return {};
  }
  return {
      {"runs-from-older-ptx", Severity::Warning,
       fmt::format("on {}, some kernels run only from an older architecture's PTX", describe(compiled_late)),
       "the result was compiled for " + describe(facts.archs()),
       "remove the build script's own architectures, so that the settings apply", file}};
}

DriverVerdict ask_driver_to_load(const Strings& files, const BuildJob& job) {
  Strings gpus;
  for (const int sm : job.visible_gpus) {
    if (runs_on(job.toolchain.archs, sm)) {
      add_once(gpus, std::to_string(sm));
    }
  }
  if (gpus.empty() || files.empty()) {
    return {};
  }
  Command command{
      own_program_path(), {std::string(device_loader_argument), join(gpus, ",")}, job.environment};
  for (const std::string& file : files) {
    command.arguments.push_back(job.path_of(file));
  }
  command.environment.set("CUDA_MODULE_LOADING", "EAGER");
  command.time_limit = std::chrono::minutes(2);
  const ProcessResult result = run_process(command);
  DriverVerdict verdict;
  for (const std::string_view line : lines_of(result.output)) {
    if (line.starts_with(loader_refusal)) {
      const std::string_view rest = line.substr(loader_refusal.size());
      // Other errors, such as a lack of memory, are the machine's.
      const bool is_the_codes = contains_any(rest, {"NO_BINARY_FOR_GPU", "_PTX", "INVALID_IMAGE"});
      verdict.findings.push_back(
          {"device-code-does-not-load", is_the_codes ? Severity::Error : Severity::Warning,
           "the driver does not load the result's device code", std::string(after(rest, " ")),
           "compile for this GPU's own architecture, with a toolkit that the driver supports",
           files.at(leading_int(rest).value_or(0))});
    }
  }
  if (!result.output.contains(loader_done)) {
    verdict.findings.push_back({"device-code-does-not-load", Severity::Warning,
                                "the driver could not be asked to load the result",
                                fmt::format("the attempt {}\n{}", result.describe_end(), trim(result.output)),
                                "`gpubuild smoke` tests the GPU"});
  }
  verdict.loaded = verdict.findings.empty();
  return verdict;
}

int run_device_loader(const Strings& arguments) {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  std::vector<std::string_view> wanted = split(arguments.at(0), ",");
  const CudaDriver driver;
  int count = 0;
  driver.call("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    driver.call("cuDeviceGet", &device, ordinal);
    driver.call("cuDeviceGetAttribute", &major, major_attribute, device);
    driver.call("cuDeviceGetAttribute", &minor, minor_attribute, device);
    if (const int sm = (major * 10) + minor; std::erase(wanted, std::to_string(sm)) > 0) {
      driver.use(device);
      load_on_current_gpu(driver, sm, {arguments.begin() + 1, arguments.end()});
    }
  }
  print(Stream::Out, wanted.empty() ? loader_done : "the driver lists no such GPU");
  return 0;
}

}  // namespace gpubuild
