#include "patch/job.h"
#include "patch/rewriters/registry.h"

#include <algorithm>

namespace gpubuild {

void guard_matches(Job& job) {
  if (job.source.text().contains(job.data("unless"))) {
    return;
  }
  std::vector<Span> spans;
  spans.reserve(job.matches.size());
  for (const Match& match : job.matches) {
    spans.push_back(match.span);
  }
  std::ranges::sort(spans, {}, &Span::first);
  for (std::size_t i = 0; i < spans.size();) {
    Span run = spans[i];
    for (++i; i < spans.size() && spans[i].first <= run.last + (job.source.is_end(run.last) ? 1 : 0); ++i) {
      run.last = spans[i].last;
    }
    job.editor.guard(run, job.data("condition"));
  }
}

void append_helper(Job& job) {
  const Source& source = job.source;
  for (const Match& match : job.matches) {
    const std::string line_start = "\n" + std::string(source.indentation(match.span.first));
    for (const std::string& helper : job.step.helpers) {
      job.editor.insert_after(match.span.last - 1, line_start + replace_all(trim(helper), "\n", line_start));
    }
  }
}

}  // namespace gpubuild
