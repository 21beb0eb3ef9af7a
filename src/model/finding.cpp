#include "model/finding.h"

#include <mutex>
#include <set>

namespace gpubuild {

FindingId FindingId::from_data(std::string_view name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  FindingId id;
  id.name_ = *names.emplace(name).first;
  return id;
}

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: break;
  }
  return "note";
}

bool has_errors(const Findings& findings) {
  return std::ranges::contains(findings, Severity::Error, &Finding::severity);
}

bool has_finding(const Findings& findings, FindingId id) {
  return std::ranges::contains(findings, id, &Finding::id);
}

std::string_view name_of(Status status) {
  switch (status) {
    case Status::Passed: return "passed";
    case Status::Failed: return "failed";
    case Status::Skipped: break;
  }
  return "skipped";
}

}  // namespace gpubuild
