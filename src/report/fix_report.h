#pragma once

#include <string>

#include "fix/plan.h"

namespace gpubuild {

std::string plan_text(const Plan& plan, Os os, const Style& style);
std::string fix_document(bool ok, const std::vector<Action>& actions, const Steps& steps,
                         const Findings& findings);

}  // namespace gpubuild
