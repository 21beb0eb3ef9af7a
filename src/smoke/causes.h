#pragma once

#include <string>
#include <string_view>

#include "model/finding.h"
#include "platform/process.h"

// From what went wrong to its entry in the catalogue.
namespace gpubuild::smoke {

struct Failure {
  FindingId cause;
  std::string reason;
};

// By the same signs as `explain`.
Failure compile_failure(const ProcessResult& nvcc);
Failure link_failure(const ProcessResult& nvcc);
// `kind` is a failed record's: the harness's own word, or the name of a CUDA error.
FindingId cause_of_kind(std::string_view kind);

// The part of the stack at fault: compiler, linker, driver, architecture, library or hardware.
std::string layer_of(FindingId cause);
// "SUBJECT: meaning (layer)", with the cause's fix.
Finding finding_for(FindingId cause, std::string_view subject, std::string evidence);

}  // namespace gpubuild::smoke
