#pragma once

#include <string>

#include "base/finding.h"
#include "diagnose/known_causes.h"

namespace gpubuild {

struct LogFacts;

struct Explanation {
  Findings findings;               // the root cause first; empty when the log has no known cause
  std::string first_error;         // empty when it has no error
  bool error_comes_first = false;  // it is a compiler's, and stands before the root cause
};

// Pure.
Explanation explain_log(const LogFacts& facts);

// The cause in general, as a finding without evidence.
Finding finding_about(const KnownCause& cause);

}  // namespace gpubuild
