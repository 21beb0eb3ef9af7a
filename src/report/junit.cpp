#include <fmt/format.h>

#include "model/catalogue.h"
#include "report/commands.h"
#include "smoke/causes.h"
#include "smoke/runner.h"

namespace gpubuild {
namespace {

// A tool's output may hold bytes that XML forbids or that are not UTF-8, so all but ASCII text is spelt out.
std::string escaped(std::string_view text) {
  std::string xml;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::string_view("<>&\"\n\t").contains(c)) {
      xml += fmt::format("&#{};", byte);
    } else if (byte < ' ' || byte > '~') {
      xml += fmt::format("\\x{:02X}", byte);
    } else {
      xml += c;
    }
  }
  return xml;
}

std::string test_case(std::string_view owner, std::string_view name, double seconds,
                      const std::string& child) {
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\"{}\n", escaped(owner),
                     escaped(name), seconds, child.empty() ? "/>" : ">" + child + "</testcase>");
}

std::string failure(std::string_view type, std::string_view message, std::string_view text) {
  return fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", escaped(type), escaped(message),
                     escaped(text));
}

std::string outcome_of(const smoke::CheckResult& result) {
  switch (result.status) {
    case Status::Passed: return "";
    case Status::Skipped: return fmt::format(R"(<skipped message="{}"/>)", escaped(result.reason));
    case Status::Failed: break;
  }
  const KnownCause cause = known_cause(result.cause);
  return failure(cause.id.str(), result.reason,
                 fmt::format("{} (layer: {}). {}", cause.means, smoke::layer_of(cause.id), cause.fix));
}

std::string test_suite(std::string_view name, std::string_view host, std::size_t tests, std::size_t failures,
                       std::size_t skipped, const std::string& cases) {
  return fmt::format(
      "  <testsuite name=\"{}\" hostname=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" "
      "skipped=\"{}\">\n{}  </testsuite>\n",
      escaped(name), escaped(host), tests, failures, skipped, cases);
}

}  // namespace

std::string smoke_junit(const smoke::SmokeReport& report, std::string_view host) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpubuild smoke\">\n";
  std::size_t failures = 0;
  for (const smoke::DeviceRun& run : report.runs) {
    const std::string owner = run.gpu ? fmt::format("smoke.gpu{}", run.gpu->index) : "smoke.build";
    std::string cases;
    for (const smoke::CheckResult& result : run.results) {
      cases += test_case(owner, result.name, result.seconds, outcome_of(result));
    }
    failures += run.count(Status::Failed);
    xml += test_suite(run.gpu ? smoke::label_of(*run.gpu) : "No GPU", host, run.results.size(),
                      run.count(Status::Failed), run.count(Status::Skipped), cases);
  }
  // A run can fail with no failed check, as when nothing was built. A reader of this file must see that too.
  if (report.verdict == smoke::SmokeVerdict::Failed && failures == 0) {
    std::string cases;
    for (const Finding& finding : report.findings) {
      if (finding.severity == Severity::Error) {
        cases += test_case("smoke.setup", finding.id.str(), 0,
                           failure(finding.id.str(), finding.message, finding.fix));
        ++failures;
      }
    }
    xml += test_suite("Setup", host, failures, failures, 0, cases);
  }
  return xml + "</testsuites>\n";
}

}  // namespace gpubuild
