#pragma once

#include <string>

#include "base/text.h"
#include "base/variables.h"

// The toolchains that `gpubuild fix` installs, one to a folder.
namespace gpubuild {

inline constexpr const char* origin_private = "gpubuild fix";
// Written last. Conda's environments cannot be moved, so one cannot be made aside and renamed when whole.
inline constexpr const char* complete_marker = ".gpubuild-complete";

// Under GPUBUILD_DATA_DIR, else the user's data folder; empty if there is neither.
std::string private_toolchains_folder(const Variables& environment);
// The roots of those that were installed to the end.
Strings private_toolchain_roots(const Variables& environment);

}  // namespace gpubuild
