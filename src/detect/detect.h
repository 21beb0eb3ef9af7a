#pragma once

#include <string>

#include "detect/inventory.h"
#include "platform/cache.h"

namespace gpubuild {

// The values of --cuda, --host-compiler and --python. A path among them is looked at too.
struct DetectHints {
  std::string cuda;
  std::string host_compiler;
  std::string python;
};

Inventory detect(const DetectHints& hints, const Variables& environment, const Cache& cache);

}  // namespace gpubuild
