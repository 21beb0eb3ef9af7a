#pragma once

// The one check that needs no toolkit: the driver compiles an embedded PTX kernel and runs it.
namespace gpubuild {

inline constexpr const char* driver_check_name = "driver.ptx_kernel";
// Set for the child of `smoke` that runs the check.
inline constexpr const char* driver_check_variable = "GPUBUILD_DRIVER_CHECK";

// Runs on device 0 and prints the suite's records. Returns the exit code.
int run_driver_check();

}  // namespace gpubuild
