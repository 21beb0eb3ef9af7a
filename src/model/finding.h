#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

// One cause has one id, whichever command reports it. A literal compiles only if it heads an entry in
// profiles/causes/ or names a rule in patches/.
class FindingId {
 public:
  constexpr FindingId() = default;
  consteval FindingId(const char* literal) : name_(literal) {
    if (!std::ranges::binary_search(known, name_)) {
      add_this_id_to_the_catalogue();
    }
  }
  // For one that is read at run time, such as that of a user's rule.
  static FindingId from_data(std::string_view name);

  std::string str() const { return std::string(name_); }
  bool empty() const { return name_.empty(); }
  auto operator<=>(const FindingId&) const = default;

  static constexpr auto known = std::to_array<std::string_view>({
#include "finding_ids.inc"
  });

 private:
  static void add_this_id_to_the_catalogue();

  std::string_view name_;
};

enum class Severity { Error, Warning, Note };

struct Finding {
  FindingId id;
  Severity severity = Severity::Error;
  std::string message;   // what is wrong: a phrase in lower case
  std::string evidence;  // what shows it; may hold several lines
  std::string fix;       // what to do, with the exact command where there is one
  std::string file;
  int line = 0;
  bool is_handled = false;  // it harms only builds that do without gpubuild's settings
};

using Findings = std::vector<Finding>;

std::string_view name_of(Severity severity);
bool has_errors(const Findings& findings);
bool has_finding(const Findings& findings, FindingId id);

// Of a command's step, a check of the kernel suite, or the proof.
enum class Status { Passed, Failed, Skipped };

std::string_view name_of(Status status);
constexpr Status passed_if(bool ok) {
  return ok ? Status::Passed : Status::Failed;
}

struct Step {
  std::string name;
  Status status = Status::Skipped;
  std::string detail = "not run";
};

// What `setup` or `build` did. Every step starts as skipped, so one that is never reached is shown as not
// run.
struct StepsReport {
  std::vector<Step> steps;
  Findings findings;
  std::string project;
  std::string next;   // what to do now, if all went well
  int exit_code = 0;  // of the project's own build, if that failed

  void record(const Step& outcome) { *std::ranges::find(steps, outcome.name, &Step::name) = outcome; }
};

}  // namespace gpubuild
