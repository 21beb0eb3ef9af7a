#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"
#include "model/inventory.h"
#include "platform/process.h"

namespace gpubuild::smoke {

struct CheckResult {
  std::string name;  // "group.check"
  Status status = Status::Failed;
  std::string reason;
  FindingId cause;  // of a failure
  double seconds = 0;

  std::string_view group() const { return before(name, "."); }
};

struct Timing {
  std::string check;
  std::string size;
  double seconds = 0;  // of one call
  double bytes = 0;    // what the call must move, or zero
  double flops = 0;
  double peak = 0;    // for a gauge of the card's health, its own limit in bytes or flops per second
  bool slow = false;  // a gauge that stayed far below that limit

  double rate() const { return std::max(bytes, flops) / seconds; }
};

struct DeviceRun {
  std::optional<Gpu> gpu;
  std::vector<CheckResult> results;
  std::vector<Timing> timings;

  std::size_t count(Status status) const { return std::ranges::count(results, status, &CheckResult::status); }
};

// The variables with which a CUDA program sees this GPU alone, as its device 0.
Variables environment_for(const Gpu& gpu, Variables environment);
// "GPU 0 (NVIDIA H100, compute capability 9.0)"
std::string label_of(const Gpu& gpu);

// Runs `program` with the checks' names after its arguments, and adds exactly one result for each to `run`.
// A check passes only if the program reports its start and then its pass, and goes on or ends cleanly. After
// a hang or a crash the program is started again for the rest. `on_timing` is called as each one arrives.
void run_checks(const Command& program, const Strings& checks, std::chrono::milliseconds hang_limit,
                DeviceRun& run, const std::function<void(const Timing&)>& on_timing = {});

// The one check that needs no toolkit: the driver compiles an embedded PTX kernel and runs it.

inline constexpr const char* driver_check_name = "driver.ptx_kernel";
// gpubuild runs itself with this argument for the check.
inline constexpr const char* driver_check_argument = "--try-driver";

// Runs on device 0 and prints the suite's records. Returns the exit code.
int run_driver_check();

}  // namespace gpubuild::smoke
