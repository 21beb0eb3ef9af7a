#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/finding.h"

// Every finding's meaning and fix: profiles/causes/, joined with what the rules say of their own ids.
namespace gpubuild {

struct KnownCause {
  FindingId id;
  std::string fault;  // "machine", "source", or empty where it depends
  std::string means;
  std::string detail;  // said when the log gives {number}
  std::string fix;
  std::string avoid;
  std::string layer;  // for the kernel suite
  Strings follows;    // causes of which this one is only an effect
};

struct LogSign {
  enum class Kind {
    Sign,   // counts except in a warning
    Alarm,  // counts in a warning too
    Hint,   // counts only when no other cause is found
    // The rest are not causes.
    Clue,
    Error,
    Warning,
    QuotingWarning,
    LongWarning,
    Footer,
    Success,
  };

  std::string id;
  Kind kind = Kind::Sign;
  std::string pattern;
  Strings clues;              // that the log must have
  bool clues_absent = false;  // or must not

  bool shows_cause() const { return kind <= Kind::Hint; }
};

// In the order of the files, so the more telling of a cause's signs comes first.
const std::vector<LogSign>& log_signs();

// The id must be one of FindingId::known.
KnownCause known_cause(FindingId id);
// By the longest `runtime-error` that the name holds.
std::optional<FindingId> cause_of_runtime_error(std::string_view name);

}  // namespace gpubuild
