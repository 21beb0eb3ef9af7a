#pragma once

#include <string>
#include <string_view>

#include "diagnose/diagnosis.h"
#include "env/settings.h"
#include "report/steps.h"

// The commands' JSON documents, as text.
namespace gpubuild {

std::string doctor_document(const Diagnosis& diagnosis);
// `settings` is empty when there is no toolchain.
std::string env_document(const Settings& settings, const Findings& findings);
// For `setup` and `build`.
std::string steps_document(bool ok, const Steps& steps, const Findings& findings);
// For exit 2, from any command.
std::string failure_document(std::string_view message);

}  // namespace gpubuild
