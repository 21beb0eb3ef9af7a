#pragma once

#include <string>

#include "model/catalogue.h"
#include "model/finding.h"

namespace gpubuild {

struct LogFacts;

struct Explanation {
  Findings findings;               // the root cause first; empty when the log has no known cause
  std::string first_error;         // empty when it has no error
  bool error_comes_first = false;  // it is a compiler's, and stands before the root cause
};

// Pure.
Explanation explain_log(const LogFacts& facts);
// For the output of a program that is known to have failed.
Explanation explain_failure(std::string_view output);
// What `explain` says of a file, of "-" for standard input, or of an id. Throws Error for anything else.
Explanation explain(const std::string& subject);
// Every id, as a note.
Explanation explain_all_ids();

}  // namespace gpubuild
