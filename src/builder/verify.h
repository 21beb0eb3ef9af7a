#pragma once

#include <string>
#include <vector>

#include "builder/job.h"
#include "builder/loading.h"
#include "builder/record.h"
#include "model/finding.h"

// Exit 0 from a build proves little. What it made must load, hold device code for the targets and link the
// chosen runtime.
namespace gpubuild {

struct Verification {
  std::string summary;
  Strings modules;             // by the names to import them with
  bool fails_to_load = false;  // for a cause that may be pruning
  Findings findings;
};

Verification verify_products(const Strings& made, const BuildJob& job, EarlyLoader& early);
// Whether part of a build that exited with 0 failed or was left out. `complaints` are its log's.
Findings check_completeness(const BuildRecord::Made& made, const Strings& complaints, const Inputs& inputs,
                            const BuildJob& job);

}  // namespace gpubuild
