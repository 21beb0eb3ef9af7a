#pragma once

#include <expected>
#include <map>
#include <string>
#include <string_view>

#include "base/variables.h"
#include "model/finding.h"
#include "model/toolchain.h"
#include "platform/cache.h"

namespace gpubuild {

// What vcvarsall.bat does to an environment.
struct Activation {
  Variables variables{Os::Windows};      // those that are no lists
  std::map<std::string, Strings> first;  // what it puts at the front of PATH, INCLUDE, LIB and the like
  Strings last_on_path;
};

// The architecture, SDK and full toolset version. Pure.
Strings vcvarsall_arguments(const Toolchain& toolchain);
// From the output of `set` before the script and after it. Pure.
Activation activation_between(std::string_view before_script, std::string_view after_script);

// Runs the script in a clean environment and checks what it did, unless the cache has the answer.
std::expected<Activation, Finding> activate(const Toolchain& toolchain, const Variables& environment,
                                            const Cache& cache);

}  // namespace gpubuild
