#pragma once

#include <map>
#include <string>
#include <vector>

#include "builder/job.h"
#include "builder/loading.h"
#include "model/finding.h"

// Exit 0 from a build proves little. What it made must load, hold device code for the targets and link the
// chosen runtime.
namespace gpubuild {

// The libraries and programs in the project, by relative path, each with its stamp.
using BinaryStamps = std::map<std::string, std::string>;

BinaryStamps binaries_in(const BuildJob& job, bool builds_apart);
// What a build has just made or changed, and what earlier runs of it made with the same toolchain. Records
// them for the next run. `name` tells one build from another.
Strings products_of(const BuildJob& job, const std::string& name, const BinaryStamps& before,
                    const BinaryStamps& after);

struct Verification {
  std::string summary;
  Strings modules;             // by the names to import them with
  bool fails_to_load = false;  // for a cause that may be pruning
  Findings findings;
};

Verification verify_products(const Strings& products, const BuildJob& job, EarlyLoader& early);

}  // namespace gpubuild
