#include "cli/command.h"

#include "base/lists.h"
#include "platform/log.h"
#include "report/findings.h"

namespace gpubuild {

std::vector<Flag> with_choice(std::vector<Flag> own, Choice& choice, Machines machines) {
  append(own, {{"--cuda", "VERSION|ROOT", "Use this CUDA toolkit", &choice.cuda},
               {"--host-compiler", "VERSION|PATH", "Use this host compiler: 12, clang, gcc-12 or a path",
                &choice.host_compiler},
               {"--msvc", "TOOLSET", "Use this MSVC toolset: 14.38, v142 or 2019", &choice.msvc},
               {"--sdk", "VERSION", "Use this Windows SDK", &choice.sdk},
               {"--python", "PATH|none", "Use this Python and its PyTorch", &choice.python},
               {"--arch", "LIST", "Compile for these GPU architectures: 8.6,9.0+PTX", &choice.arch},
               {"--profile", "NAME|FILE", "Use this profile for the project", &choice.profile}});
  if (machines == Machines::Any) {
    own.push_back(
        {"--machine", "FILE", "Judge a saved `detect --json` instead of this machine", &choice.machine});
  }
  return own;
}

void report_aside(Findings findings, const Context& context) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.severity == Severity::Note ? !context.verbose
                                              : finding.severity == Severity::Warning && context.quiet;
  });
  if (const std::string text = findings_text(findings, {}); !text.empty()) {
    log::error(trim(text));
  }
}

}  // namespace gpubuild
