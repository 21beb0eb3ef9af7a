#pragma once

#include <vector>

#include "model/finding.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {

// What NVML says of a card at one moment. What it does not know stays zero.
struct CardState {
  unsigned long long throttle_reasons = 0;  // nvml.h's bits
  unsigned clock = 0;                       // MHz
  unsigned top_clock = 0;
  unsigned temperature = 0;
  unsigned link_width = 0;
  unsigned full_link_width = 0;
  unsigned long long uncorrected_errors = 0;  // since the driver was loaded
  unsigned processes = 0;                     // the suite's own included
};

// A gauge, with the card's state while it ran.
struct Reading {
  Timing timing;
  CardState state;
};

CardState read_card(const Gpu& gpu);
// Warnings: a slow card with the reasons, a narrow link, memory errors.
Findings health_findings(const Gpu& gpu, const std::vector<Reading>& readings);

}  // namespace gpubuild::smoke
