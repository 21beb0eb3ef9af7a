#pragma once

#include <string>

#include "base/finding.h"

namespace gpubuild {

// SARIF 2.1.0 for the findings that have a file, which must be relative to the repository.
std::string sarif_document(const Findings& findings);

}  // namespace gpubuild
