#include "smoke/causes.h"

#include <fmt/format.h>

#include "explain/explanation.h"

namespace gpubuild::smoke {
namespace {

Failure failure_of(const ProcessResult& nvcc, FindingId otherwise) {
  constexpr std::size_t longest = 400;
  if (nvcc.end != ProcessResult::End::Exited || trim(nvcc.output).empty()) {
    return {otherwise, "nvcc " + nvcc.describe_end()};
  }
  const Explanation explanation = explain_failure(nvcc.output);
  const std::string_view reason = explanation.first_error.empty() ? lines_of(trim(nvcc.output)).back()
                                                                  : before(explanation.first_error, "\n");
  return {explanation.findings.empty() ? otherwise : explanation.findings.front().id,
          std::string(trim(reason).substr(0, longest))};
}

}  // namespace

Failure compile_failure(const ProcessResult& nvcc) {
  return failure_of(nvcc, "compile-failed");
}

Failure link_failure(const ProcessResult& nvcc) {
  return failure_of(nvcc, "link-failed");
}

FindingId cause_of_kind(std::string_view kind) {
  return cause_of_runtime_error(replace_all(to_lower(kind), "_", "")).value_or(FindingId("kernel-fault"));
}

std::string layer_of(FindingId cause) {
  const std::string layer = known_cause(cause).layer;
  return layer.empty() ? "compiler" : layer;
}

Finding finding_for(FindingId cause, std::string_view subject, std::string evidence) {
  const KnownCause known = known_cause(cause);
  return {.id = cause,
          .message = fmt::format("{}: {} (layer: {})", subject, known.means, layer_of(cause)),
          .evidence = std::move(evidence),
          .fix = known.fix};
}

}  // namespace gpubuild::smoke
