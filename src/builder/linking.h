#pragma once

#include "builder/job.h"
#include "model/finding.h"

namespace gpubuild {

// Asks the system's loader, without running any of their code, whether the libraries and symbols that these
// ELF files need are there. One product may supply another, and a plug-in's host its own.
Findings check_linking(const Strings& files, const BuildJob& job);

}  // namespace gpubuild
