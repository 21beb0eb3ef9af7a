#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

// profiles/causes/, joined with what the rules and the kernel suite say of their own ids.
namespace gpubuild {

struct KnownCause {
  std::string id;
  std::string fault;  // "machine", "source", or empty where it depends
  std::string means;
  std::string detail;  // said when the log gives {number}
  std::string fix;
  std::string avoid;
  Strings follows;  // causes of which this one is only an effect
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

// Any finding's or bundled rule's id.
std::optional<KnownCause> known_cause(std::string_view id);
Strings known_ids();

}  // namespace gpubuild
