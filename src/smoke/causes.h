#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/finding.h"
#include "platform/process.h"

// From what went wrong to its cause, and from a cause to the layer at fault and its fix.
namespace gpubuild {

struct Cause {
  std::string_view id;
  std::string_view layer;  // compiler, linker, driver, architecture, library or hardware
  std::string_view meaning;
  std::string_view fix;
};

std::span<const Cause> suite_causes();
// Throws Error for an id that is not one of the suite's.
const Cause& cause_named(std::string_view id);

struct Failure {
  std::string cause;
  std::string reason;
};

Failure compile_failure(const ProcessResult& nvcc);
Failure link_failure(const ProcessResult& nvcc);
// `kind` is a failed record's: the harness's own word, or the name of a CUDA error.
std::string_view cause_of_kind(std::string_view kind);

// "SUBJECT: meaning (layer)", with the cause's fix.
Finding finding_for(std::string_view cause, std::string_view subject, std::string evidence);

}  // namespace gpubuild
