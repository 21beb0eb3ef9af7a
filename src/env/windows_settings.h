#pragma once

#include "detect/inventory.h"
#include "env/activation.h"
#include "env/settings.h"

// Settings on Windows come in two parts: vcvarsall.bat's and ours. Pure.
namespace gpubuild {

// The variables without what an active developer prompt added to PATH, INCLUDE and the like.
Variables without_prompt(const Variables& current);
// Our part alone, on top of `current`.
Settings own_settings(const Toolchain& toolchain, const Inventory& inventory, const Needs& needs,
                      const Variables& current);
// Both parts, in place of any other developer prompt.
Settings activated_settings(const Toolchain& toolchain, const Inventory& inventory, const Needs& needs,
                            const Activation& activation);

// The entries of the list that are not among the folders.
Strings without_folders(Strings list, const Strings& folders);

}  // namespace gpubuild
