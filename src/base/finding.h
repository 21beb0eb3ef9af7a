#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

enum class Severity { Error, Warning, Note };

// One cause has one id, whichever command reports it.
struct Finding {
  std::string id;
  Severity severity = Severity::Error;
  std::string message;   // what is wrong, in one sentence
  std::string evidence;  // what shows it; may hold several lines
  std::string fix;       // what to do, with the exact command where there is one
  std::string file;
  int line = 0;
};

using Findings = std::vector<Finding>;

constexpr std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: break;
  }
  return "note";
}

inline bool has_errors(const Findings& findings) {
  return std::ranges::any_of(findings, [](const Finding& f) { return f.severity == Severity::Error; });
}

}  // namespace gpubuild
