#include "patch/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/path.h"
#include "patch/job.h"
#include "patch/visibility.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

// A step that waits for something which the whole project lacks need not have any file lexed.
bool is_idle(const Step& step, const Tree& tree) {
  return std::ranges::any_of(step.conditions, &Condition::wanted) &&
         std::ranges::none_of(step.conditions, [&](const Condition& condition) {
           return condition.wanted &&
                  (condition.reach == Condition::Reach::File || tree.any_file_has(condition.search));
         });
}

bool may_apply(const Step& step, const TreeFile& file, const Keywords::Found& keywords, const Tree& tree) {
  const auto is_possible = [&](const Search& search) {
    return Keywords::is_met(search.requirement, keywords);
  };
  const auto names_file = [&](const std::string& glob) { return glob_matches(glob, file_name(file.path)); };
  return step.language == file.language && Keywords::is_met(step.requirement, keywords) &&
         (step.searches.empty() || std::ranges::any_of(step.searches, is_possible)) &&
         (step.files.empty() || std::ranges::any_of(step.files, names_file)) && !is_idle(step, tree);
}

class FileRewrite {
 public:
  FileRewrite(const TreeFile& file, const Tree& tree, const PatchOptions& options)
      : file_(file), tree_(tree), options_(options), source_(tree.load(file)), keywords_(file.keywords) {}

  FileResult run(const std::vector<Rule>& rules) {
    for (bool changed = true; changed;) {
      changed = false;
      result_.findings.clear();
      result_.findings_once_applied.clear();
      for (const Rule& rule : rules) {
        for (const Step& step : rule.steps) {
          while (may_apply(step, file_, keywords_, tree_) && run_step(rule, step)) {
            changed = true;
          }
        }
      }
    }
    if (source_.too_deep()) {
      const Findings skipped = {
          skipped_file(file_.path, fmt::format("it nests deeper than {}", Source::nesting_limit))};
      return {.findings = skipped, .findings_once_applied = skipped};
    }
    if (original_ && *original_ != source_.text()) {
      result_.change = {file_.path, std::move(original_), source_.text()};
      for (const auto& [line, rule] : edits_) {
        result_.edits.push_back({file_.path, line, rule});
      }
    }
    return std::move(result_);
  }

  bool met_doubt() const { return met_doubt_; }

 private:
  bool run_step(const Rule& rule, const Step& step) {
    const bool only_reports =
        step.rewriter == nullptr &&
        std::ranges::none_of(step.searches, [](const Search& each) { return each.replacement.has_value(); });
    Job job{step, file_, source_, tree_,
            only_reports || (!rule.is_bundled && step.evidence.empty()) || options_.all_possible ||
                std::ranges::contains(options_.confirmed, rule.id) ||
                std::ranges::contains(options_.confirmed, file_.path)};
    run_searches(job);
    if (step.rewriter != nullptr && (step.searches.empty() || !job.matches.empty())) {
      step.rewriter(job);
    }
    const bool acts = !(job.editor.empty() && job.reported.empty()) && conditions_hold(step) &&
                      !shadows_an_import(step) &&
                      job.may_edit(has_evidence_nearby(step) && !is_surely_unbuilt(file_, tree_));
    met_doubt_ = met_doubt_ || (job.met_doubt && !job.takes_possible);
    if (!acts) {
      return false;
    }
    const std::vector<Splice> splices = job.editor.take_splices();
    if (splices.empty()) {
      report(rule, job);
      return false;
    }
    apply(rule, step, splices);
    return true;
  }

  bool shadows_an_import(const Step& step) const {
    return file_.language == Language::Python &&
           std::ranges::any_of(step.imports,
                               [&](const std::string& name) { return is_rebound(source_, name); });
  }

  // What one folder's sources use says little about the script of another.
  bool has_evidence_nearby(const Step& step) const {
    const auto is_in_sources = [&](const Condition& c) {
      return c.wanted && c.search.pattern.language() == Language::Cpp && file_.language != Language::Cpp;
    };
    return std::ranges::none_of(step.conditions, is_in_sources) ||
           std::ranges::any_of(step.conditions, [&](const Condition& c) {
             return c.wanted && tree_.folder_has(file_, c.search);
           });
  }

  // Whether the match starts with a name that the project defines, and so is not the library's.
  bool is_projects_own(const Match& match) {
    if (file_.language == Language::Cpp && source_.reads(match.span.first, {"#", "include"})) {
      return tree_.has_header(source_.content(match.span.first + 2));
    }
    const int name = match.span.first + (source_[match.span.first] == "." && match.span.size() > 2 ? 1 : 0);
    if (file_.language != Language::Cpp || !source_.is_word(name) ||
        (match.span.size() > 1 && source_[name + 1] != "(")) {
      return false;
    }
    const auto [known, is_new] = own_names_.emplace(source_[name], false);
    if (is_new) {
      known->second = tree_.sees_declaration(file_, source_, source_[name]);
    }
    return known->second;
  }

  // A macro may also come from the file that includes this one, or from the compiler's -include.
  bool may_be_given(const Match& match) const {
    return file_.language == Language::Cpp && source_.is_word(match.span.first) &&
           is_defined_out_of_sight(source_[match.span.first], file_, tree_);
  }

  // An #if arm with the old spelling, in a file that has the new one too, is there for older targets.
  bool has_new_form_elsewhere(const Match& match, const std::string& text) const {
    const int opener = source_.branch_at(match.span.first).opener;
    return file_.language == Language::Cpp && opener > 0 && !source_.branch_at(match.span.first).certain &&
           source_.reads(match.span.first, {"#", "include"}) && !text.empty() &&
           source_.text().contains(text);
  }

  void run_searches(Job& job) {
    std::vector<std::pair<const Search*, Match>> found;
    for (const Search& search : job.step.searches) {
      if (Keywords::is_met(search.requirement, keywords_)) {
        for (Match& match : search.pattern.find_all(source_)) {
          if ((!job.step.spares_own_names ||
               (!is_projects_own(match) && job.may_edit(!may_be_given(match)))) &&
              job.admits(match)) {
            found.emplace_back(&search, std::move(match));
          }
        }
      }
    }
    std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.second.span.first; });
    for (auto& [search, match] : found) {
      if (!search->replacement) {
        (job.step.rewriter != nullptr ? job.matches : job.reported).push_back(std::move(match));
        continue;
      }
      const std::string text = expand(*search->replacement, match, source_);
      if (!job.may_edit(!has_new_form_elsewhere(match, text))) {
        continue;
      }
      job.support(match.span.first);
      if (search->replacement->empty()) {
        job.editor.remove(match.focus);
      } else {
        job.editor.replace(
            match.focus,
            text.substr(source_[match.focus.first - 1] == "::" && text.starts_with("::") ? 2 : 0));
      }
    }
  }

  bool is_found(const Condition& condition) {
    const Search& search = condition.search;
    if (search.pattern.language() == file_.language && Keywords::is_met(search.requirement, keywords_) &&
        !search.pattern.find_all(source_).empty()) {
      return true;
    }
    if (condition.reach == Condition::Reach::File || !tree_.any_file_has(search)) {
      return false;
    }
    bool found = condition.reach == Condition::Reach::Project;
    if (!found) {
      tree_.visit_headers(file_, source_, [&](const std::string&, const TreeFile* header) {
        found = header != nullptr && header != &file_ && tree_.file_has(*header, search);
        return !found;
      });
    }
    return found;
  }

  // One of the `if`s, if there are any, and none of the `unless`es.
  bool conditions_hold(const Step& step) {
    const auto any_found = [&](bool wanted) {
      return std::ranges::any_of(step.conditions,
                                 [&](const Condition& c) { return c.wanted == wanted && is_found(c); });
    };
    return (std::ranges::none_of(step.conditions, &Condition::wanted) || any_found(true)) &&
           !any_found(false);
  }

  int original_line(int line) const { return original_lines_.empty() ? line : original_lines_[line - 1]; }

  void apply(const Rule& rule, const Step& step, const std::vector<Splice>& splices) {
    const std::string& old_text = source_.text();
    if (!original_) {
      original_ = old_text;
    }
    std::string text;
    std::vector<int> lines = {1};
    std::size_t at = 0;
    const auto copy_until = [&](std::size_t end) {
      const std::string_view part = std::string_view(old_text).substr(at, end - at);
      const int first = source_.line_of(at);
      if (!part.empty() && (text.empty() || text.back() == '\n')) {
        lines.back() = original_line(first);
      }
      for (int line = first + 1; line <= source_.line_of(end); ++line) {
        lines.push_back(original_line(line));
      }
      text += part;
    };
    const bool only_support = std::ranges::all_of(splices, &Splice::supporting);
    for (const Splice& splice : splices) {
      copy_until(splice.begin);
      const int line = original_line(source_.line_of(splice.begin));
      lines.insert(lines.end(), std::ranges::count(splice.text, '\n'), line);
      text += splice.text;
      at = splice.end;
      if (!splice.supporting || only_support) {
        edits_.emplace(line, rule.id);
      }
    }
    copy_until(old_text.size());

    constexpr int round_limit = 32;
    constexpr std::size_t growth_limit = 64;
    if (++rounds_[&step] > round_limit || text.size() > growth_limit * (original_->size() + 1024)) {
      throw Error(
          fmt::format("the rule {} keeps changing {}, since it matches its own result or calls nest deeper "
                      "than {}; leave it out with --skip {}",
                      rule.id, file_.path, round_limit, rule.id));
    }
    original_lines_ = std::move(lines);
    keywords_ = tree_.keywords_in(text, file_.language);
    source_ = Source(std::move(text), file_.language, tree_.target());
  }

  // One finding for all of a step's places in the file.
  void report(const Rule& rule, Job& job) {
    if (job.reported.empty() || job.step.message.empty()) {
      return;
    }
    std::ranges::stable_sort(job.reported, {}, [](const Match& match) { return match.focus.first; });
    const auto is_reached = [&](const Match& match) {
      const int index = match.span.first;
      return source_.branch_at(index).certain && source_.token(index).place != TokenPlace::Macro;
    };
    const bool fails =
        job.step.stops_build && std::ranges::any_of(job.reported, is_reached) && tree_.is_surely_built(file_);
    const Match& first = job.reported.front();
    const std::size_t offset = source_.token(first.focus.first).begin;
    const std::size_t start = source_.line_start(offset);
    constexpr std::size_t longest_quote = 160;
    std::string evidence(
        trim(std::string_view(source_.text()).substr(start, source_.next_line(offset) - start))
            .substr(0, longest_quote));
    if (job.reported.size() > 1) {
      evidence += fmt::format("\nand {} in this file", count_of(job.reported.size() - 1, "more place"));
    }
    Finding finding{.id = FindingId::from_data(rule.id),
                    .severity = fails ? Severity::Error : Severity::Warning,
                    .message = expand(job.step.message, first, source_),
                    .evidence = evidence,
                    .fix = expand(job.step.fix, first, source_),
                    .file = file_.path,
                    .line = source_.line_of(offset)};
    result_.findings_once_applied.push_back(finding);
    finding.line = original_line(finding.line);
    result_.findings.push_back(std::move(finding));
  }

  const TreeFile& file_;
  const Tree& tree_;
  const PatchOptions& options_;
  Source source_;
  Keywords::Found keywords_;
  std::optional<std::string> original_;
  std::vector<int> original_lines_;  // for each present line; empty before the first change
  std::set<std::pair<int, std::string>> edits_;
  std::map<const Step*, int> rounds_;
  std::map<std::string, bool> own_names_;
  bool met_doubt_ = false;
  FileResult result_;
};

}  // namespace

FileResult rewrite_file(const TreeFile& file, const Tree& tree, const std::vector<Rule>& rules,
                        const PatchOptions& options) {
  const bool is_candidate = std::ranges::any_of(rules, [&](const Rule& rule) {
    return std::ranges::any_of(rule.steps,
                               [&](const Step& step) { return may_apply(step, file, file.keywords, tree); });
  });
  // A link within the project needs nothing: its file is patched under its own name.
  if (!is_candidate || file.is_excluded || tree.link_of(file) == Tree::Link::Inside) {
    return {};
  }
  FileRewrite rewrite(file, tree, options);
  FileResult result = rewrite.run(rules);
  if (rewrite.met_doubt()) {
    const PatchOptions everything{.all_possible = true};
    const auto place = [](const Edit& edit) { return std::tie(edit.line, edit.rule); };
    std::ranges::set_difference(FileRewrite(file, tree, everything).run(rules).edits, result.edits,
                                std::back_inserter(result.possible), {}, place, place);
  }
  if (result.change && tree.link_of(file) == Tree::Link::Outside) {
    const Findings skipped = {skipped_file(file.path, "it is a link to a file outside the project",
                                           "run gpubuild patch on the folder that holds the file")};
    return {.findings = skipped, .findings_once_applied = skipped};
  }
  return result;
}

}  // namespace gpubuild::patch
