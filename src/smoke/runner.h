#pragma once

#include <chrono>
#include <functional>

#include "platform/process.h"
#include "smoke/results.h"

namespace gpubuild {

// The variables with which a CUDA program sees this GPU alone, as its device 0.
Variables environment_for(const Gpu& gpu, Variables environment);
// "GPU 0 (NVIDIA H100, compute capability 9.0)"
std::string label_of(const Gpu& gpu);

// Runs `program` with the checks' names after its arguments, and adds exactly one result for each to `run`.
// A check passes only if the program reports its start and then its pass, and goes on or ends cleanly. After
// a hang or a crash the program is started again for the rest. `on_timing` is called as each one arrives.
void run_checks(const Command& program, const Strings& checks, std::chrono::milliseconds hang_limit,
                DeviceRun& run, const std::function<void(const Timing&)>& on_timing = {});

}  // namespace gpubuild
