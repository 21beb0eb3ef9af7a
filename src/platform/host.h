#pragma once

#include <cstdint>
#include <string>

#include "base/os.h"
#include "base/variables.h"
#include "base/version.h"

// The machine and process that gpubuild runs in.
namespace gpubuild {

#ifdef _WIN32
inline constexpr Os host_os = Os::Windows;
#else
inline constexpr Os host_os = Os::Linux;
#endif

Variables process_environment();
std::string own_program_path();
// The file name of the program that started this one; empty if unknown.
std::string parent_program_name();
std::string host_name();
std::string processor_family();  // "x86_64" or "aarch64"
Version glibc_version();         // empty on Windows
std::string system_folder();     // Windows' System32; empty on Linux

// What this process may use, within its affinity mask and its container's limits.
int usable_cores();
std::uint64_t available_memory();

// A folder among the temporary files that belongs to this user alone and outlasts the process.
std::string private_temp_folder();

}  // namespace gpubuild
