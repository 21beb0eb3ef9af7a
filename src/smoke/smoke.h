#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/variables.h"
#include "model/finding.h"
#include "model/inventory.h"
#include "model/toolchain.h"
#include "platform/cache.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {

struct SmokeOptions {
  Strings filters;           // parts of check names; empty for all
  Strings devices;           // indices or UUID prefixes; empty for every visible GPU
  std::string suite_folder;  // sources that join the bundled ones, or replace those of the same name
  bool full = false;
  bool bench = false;
  bool every_arch = false;  // build for the toolchain's whole list, not only for what the GPUs load
  std::chrono::seconds hang_limit{30};
};

enum class SmokeVerdict { Passed, Failed, NoGpu };  // NoGpu: all of it was built and none of it was run

struct SmokeReport {
  SmokeVerdict verdict = SmokeVerdict::Failed;
  std::string toolchain;  // "CUDA 13.0.88 and gcc 12.2.0"; empty when the suite was not built
  Archs archs;            // what it was built for
  bool cached = false;
  std::vector<DeviceRun> runs;  // one for each GPU; with no GPU, one without a device
  Findings findings;            // holds an error exactly when the verdict is Failed
};

// Builds the suite and runs it. `environment` has the toolchain's settings applied. Without a toolchain, one
// kernel runs through the driver alone and the verdict is Failed.
SmokeReport run_smoke(const std::optional<Toolchain>& toolchain, const Inventory& inventory,
                      const Variables& environment, const Cache& cache, const SmokeOptions& options = {});

// One line: "104 passed, 1 skipped on 1 GPU".
std::string summary_of(const SmokeReport& report);

}  // namespace gpubuild::smoke
