#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "builder/job.h"
#include "doctor/binary.h"
#include "model/finding.h"

// Whether each compiled CUDA file within a product runs on the targets.
namespace gpubuild {

// `gpubuild --load-device-code SM,SM... PATH...` has the driver load the files' device code.
inline constexpr std::string_view device_loader_argument = "--load-device-code";

// From the file's bytes alone.
Findings check_device_code(const std::string& file, std::string_view bytes, const BinaryFacts& facts,
                           const Toolchain& toolchain);

struct DriverVerdict {
  bool loaded = false;  // false also where no GPU is among the targets
  Findings findings;
};

// In a child, which a driver may hang or crash.
DriverVerdict ask_driver_to_load(const Strings& files, const BuildJob& job);
// That child.
int run_device_loader(const Strings& arguments);

}  // namespace gpubuild
