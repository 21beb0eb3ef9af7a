#pragma once

#include "build/build_log.h"
#include "build/job.h"

namespace gpubuild {

// Builds the extensions beside their source and installs nothing.
ProcessResult build_with_setuptools(const BuildJob& job, BuildLog& log);

// An editable install of what was built, which touches no other package. `products` are relative paths.
Findings install_editable(const BuildJob& job, const Strings& products, BuildLog& log);

}  // namespace gpubuild
