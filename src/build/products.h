#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/finding.h"
#include "build/job.h"
#include "build/module_loading.h"

// Exit 0 from a build proves little. What it made must load, hold device code for the targets and link the
// chosen runtime.
namespace gpubuild {

// The libraries and programs in the project, by relative path, each with its stamp.
using BinaryStamps = std::map<std::string, std::string>;

BinaryStamps binaries_in(const BuildJob& job);
// Those that are new or changed. If none is, the build was up to date, and all under `prefix` count.
Strings products_between(const BinaryStamps& before, const BinaryStamps& after, const std::string& prefix);

struct Verification {
  std::string summary;
  Findings findings;
};

Verification verify_products(const Strings& products, const BuildJob& job, EarlyLoader& early);

}  // namespace gpubuild
