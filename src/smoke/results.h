#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/inventory.h"

namespace gpubuild {

enum class CheckStatus { Passed, Failed, Skipped };

struct CheckResult {
  std::string name;  // "group.check"
  CheckStatus status = CheckStatus::Failed;
  std::string reason;
  std::string cause;  // of a failure: the id of its finding
  double seconds = 0;

  std::string_view group() const { return before(name, "."); }
};

struct Timing {
  std::string check;
  std::string size;
  double seconds = 0;  // of one call
  double bytes = 0;    // what the call must move, or zero
  double flops = 0;
  double peak = 0;    // for a gauge of the card's health, its own limit in bytes or flops per second
  bool slow = false;  // a gauge that stayed far below that limit

  double rate() const { return std::max(bytes, flops) / seconds; }
};

struct DeviceRun {
  std::optional<Gpu> gpu;
  std::vector<CheckResult> results;
  std::vector<Timing> timings;

  std::size_t count(CheckStatus status) const {
    return std::ranges::count(results, status, &CheckResult::status);
  }
};

constexpr std::string_view name_of(CheckStatus status) {
  switch (status) {
    case CheckStatus::Passed: return "passed";
    case CheckStatus::Skipped: return "skipped";
    case CheckStatus::Failed: break;
  }
  return "failed";
}

}  // namespace gpubuild
