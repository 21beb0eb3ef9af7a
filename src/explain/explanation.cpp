#include "explain/explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "explain/log_file.h"
#include "explain/log_reader.h"
#include "model/compatibility.h"
#include "platform/files.h"

namespace gpubuild {
namespace {

using Kind = LogSign::Kind;

const Sighting* first_of(const std::vector<Sighting>& sightings, std::string_view id) {
  const auto found =
      std::ranges::find_if(sightings, [&](const Sighting& seen) { return seen.sign->id == id; });
  return found == sightings.end() ? nullptr : &*found;
}

Version clue_version(const LogFacts& facts, std::string_view id) {
  const Sighting* clue = first_of(facts.sightings, id);
  return clue != nullptr ? clue->number : Version();
}

// One sighting for each cause that is not an effect of another, in the order of the log.
std::vector<Sighting> root_causes(const LogFacts& facts) {
  std::vector<Sighting> all = facts.sightings;
  std::erase_if(all, [&](const Sighting& seen) {
    return !seen.sign->shows_cause() || std::ranges::any_of(seen.sign->clues, [&](const std::string& clue) {
      return (first_of(facts.sightings, clue) == nullptr) != seen.sign->clues_absent;
    });
  });
  const auto is_hint = [](const Sighting& seen) { return seen.sign->kind == Kind::Hint; };
  if (!std::ranges::all_of(all, is_hint)) {
    std::erase_if(all, is_hint);
  }
  std::ranges::stable_sort(all, {}, [](const Sighting& seen) { return seen.match.last; });
  std::vector<Sighting> roots;
  for (const Sighting& seen : all) {
    const auto is_seen = [&](const std::string& id) { return first_of(all, id) != nullptr; };
    const auto same =
        std::ranges::find(roots, seen.sign->id, [](const Sighting& root) { return root.sign->id; });
    if (same != roots.end()) {
      if (same->number.empty() && !seen.number.empty()) {
        *same = seen;
      }
    } else if (std::ranges::none_of(known_cause(FindingId::from_data(seen.sign->id)).follows, is_seen)) {
      roots.push_back(seen);
    }
  }
  return roots;
}

// nvcc has one message for an architecture that it does not know yet and for one that it knows no longer.
KnownCause architecture_cause(int sm, const Version& cuda) {
  const std::vector<CudaRelease>& releases = compatibility().releases;
  const CudaRelease* used = compatibility().release(cuda);
  // A release that has the architecture is not the one that refused it, but some other folder in the log.
  const bool is_known = used != nullptr && (sm < used->min_sm || sm > used->max_sm());
  const bool dropped = sm < (is_known ? used->min_sm : releases.back().min_sm);
  KnownCause cause =
      known_cause(dropped ? FindingId("arch-removed-from-toolkit") : FindingId("toolkit-too-old-for-arch"));
  const auto change = std::ranges::find_if(releases, [&](const CudaRelease& release) {
    return dropped ? sm < release.min_sm : sm <= release.max_sm();
  });
  if (change != releases.end()) {
    cause.detail = fmt::format("{} {} CUDA {}{}.", Arch{sm}.dotted(), dropped ? "is gone from" : "needs",
                               change->cuda.str() + (dropped ? " on" : " or later"),
                               is_known ? ", and this is CUDA " + cuda.first(2).str() : "");
  }
  return cause;
}

// The other way out of gcc-too-new, when the log names the gcc.
std::string toolkit_for_gcc(const Version& gcc, const Version& limit) {
  for (const CudaRelease& release : compatibility().releases) {
    if (gcc.part(0) > limit.part(0) && gcc.part(0) <= release.max_gcc) {
      return fmt::format(" gcc {} needs CUDA {} or later.", gcc.part(0), release.cuda.str());
    }
  }
  return "";
}

KnownCause cause_of(const Sighting& seen, const LogFacts& facts) {
  if (seen.sign->id == "toolkit-too-old-for-arch" && !seen.number.empty()) {
    return architecture_cause(seen.number.part(0), clue_version(facts, "cuda-version"));
  }
  KnownCause cause = known_cause(FindingId::from_data(seen.sign->id));
  cause.detail = seen.number.empty() ? "" : replace_all(cause.detail, "{number}", seen.number.str());
  if (cause.id == "gcc-too-new" && !seen.number.empty()) {
    cause.detail += toolkit_for_gcc(clue_version(facts, "gcc-version"), seen.number);
  }
  return cause;
}

// From "FILE:12:3: error" or "FILE(12): error", unless the error surfaced in PyTorch's or CUDA's headers.
void locate(Finding& finding) {
  const std::string_view line = before(finding.evidence, "\n");
  const std::string_view place = before(line, " error");
  const bool is_foreign =
      std::ranges::any_of(std::array{"/torch/", "/ATen/", "/c10/", "/thrust/", "/cub/", "..."},
                          [&](const char* part) { return replace_all(place, "\\", "/").contains(part); });
  for (std::size_t at = 1; at + 1 < place.size() && place.size() < line.size() && !is_foreign; ++at) {
    if ((place[at] == ':' || place[at] == '(') && is_digit(place[at + 1]) &&
        place.substr(0, at).contains(".")) {
      finding.file = place.substr(0, at);
      finding.line = leading_int(place.substr(at + 1)).value_or(0);
      return;
    }
  }
}

// The cause in general, without evidence.
Finding finding_about(const KnownCause& cause, Severity severity = Severity::Error) {
  return {
      .id = cause.id,
      .severity = severity,
      .message = cause.means + (cause.fault.empty() ? "" : fmt::format(" (the {} is at fault)", cause.fault)),
      .fix = cause.fix + (cause.avoid.empty() ? "" : "\nAvoid " + cause.avoid)};
}

}  // namespace

Explanation explain_log(const LogFacts& facts) {
  if (facts.succeeded) {
    return {};
  }
  Explanation explanation{.first_error = facts.first_error};
  for (const Sighting& seen : root_causes(facts)) {
    const KnownCause cause = cause_of(seen, facts);
    Finding finding = finding_about(cause);
    finding.evidence = seen.lines;
    finding.fix = cause.detail.empty() ? finding.fix : cause.detail + "\n" + finding.fix;
    if (cause.fault == "source") {
      locate(finding);
    }
    if (explanation.findings.empty()) {
      explanation.error_comes_first = facts.first_error_offset < seen.match.first &&
                                      facts.first_error.contains(": error") &&
                                      !seen.lines.contains(before(facts.first_error, ": error"));
    }
    explanation.findings.push_back(finding);
  }
  if (explanation.first_error.empty() && !explanation.findings.empty()) {
    explanation.first_error = explanation.findings.front().evidence;
  }
  return explanation;
}

Explanation explain_failure(std::string_view output) {
  LogReader reader;
  reader.feed(output);
  LogFacts facts = reader.finish();
  facts.succeeded = false;
  return explain_log(facts);
}

Explanation explain(const std::string& subject) {
  if (subject != "-" && !is_file(subject)) {
    if (std::ranges::contains(FindingId::known, to_lower(subject))) {
      return {
          .findings = {finding_about(known_cause(FindingId::from_data(to_lower(subject))), Severity::Note)}};
    }
    if (kind_of(subject) == FileKind::Missing) {
      const std::optional<std::string> meant =
          nearest(subject, Strings(FindingId::known.begin(), FindingId::known.end()));
      throw Error(fmt::format("{} is neither a file nor an id; {}", subject,
                              meant ? "did you mean " + *meant + "?" : "--list shows the ids"));
    }
  }
  return explain_log(read_log(subject));
}

Explanation explain_all_ids() {
  Explanation all;
  for (const std::string_view id : FindingId::known) {
    all.findings.push_back(finding_about(known_cause(FindingId::from_data(id)), Severity::Note));
  }
  return all;
}

}  // namespace gpubuild
