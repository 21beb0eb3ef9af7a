#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doctor/examine.h"
#include "explain/explanation.h"
#include "fix/fix.h"
#include "model/finding.h"
#include "model/inventory.h"
#include "patch/patch.h"
#include "patch/rules.h"
#include "project/project.h"
#include "report/layout.h"
#include "smoke/smoke.h"

// What each command prints, as text and as JSON. Each has a file of its own.
namespace gpubuild {

// The report of `detect`.
std::string inventory_text(const Inventory& inventory, const Style& style);

std::string gpu_text(const Gpu& gpu);        // "architecture 9.0, 80 GiB"
std::string torch_text(const Torch& torch);  // "built with CUDA 13.0"

// The report of `doctor`. It fits one screen unless `verbose`.
std::string doctor_text(const Diagnosis& diagnosis, const Inventory& inventory, const Project& project,
                        bool verbose, const Style& style);

std::string doctor_document(const Diagnosis& diagnosis);
// `settings` is empty when there is no toolchain.
std::string env_document(const Settings& settings, const Findings& findings);

std::string explanation_text(const Explanation& explanation, const Style& style);
// A line for each id.
std::string ids_text();
std::string explanation_document(const Explanation& explanation);

std::string plan_text(const fix::Plan& plan, Os os, const Style& style);
std::string fix_text(const fix::Report& report, bool verbose, const Style& style);
std::string fix_document(const fix::Report& report);

// A line for each rule that has edits, or with `every_place` a line for each edit too.
std::string possible_text(const std::vector<patch::Edit>& edits, bool every_place, const Style& style);
std::string edits_text(const std::vector<patch::Edit>& edits, bool every_place, const Style& style);
// `from` is the diff that was applied, if any.
std::string patch_headline(const patch::PatchPlan& plan, const std::string& from, bool writes);
std::string revert_text(const patch::Reverted& reverted, const Style& style);
std::string rules_text(const std::vector<patch::Rule>& rules, const Style& style);

// `diff` is left out when empty.
std::string patch_document(bool ok, const patch::PatchPlan& plan, const Findings& findings,
                           std::string_view diff);
std::string revert_document(const patch::Reverted& reverted);
std::string rules_document(const std::vector<patch::Rule>& rules);

struct SmokeDetail {
  bool every_check = false;
  bool every_timing = false;
};

std::string smoke_text(const smoke::SmokeReport& report, SmokeDetail detail, const Style& style);
std::string smoke_document(const smoke::SmokeReport& report, std::string_view host);
std::string check_list_document(const Strings& checks);
// One test suite for each GPU, and one case for each check.
std::string smoke_junit(const smoke::SmokeReport& report, std::string_view host);

// For `setup` and `build`: a line for each step.
std::string steps_text(const std::vector<Step>& steps, const Style& style);
// The steps, the findings, and a last line that says what happened and what to do next.
std::string steps_text(const StepsReport& report, bool verbose, const Style& style);
std::string steps_document(const StepsReport& report);

}  // namespace gpubuild
