#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

bool fits_any(std::string_view globs, std::string_view text) {
  return std::ranges::any_of(split(globs, " "),
                             [&](std::string_view glob) { return glob_matches(glob, text); });
}

// With whether each is one of the project's.
std::map<std::string, bool> headers_seen(const Job& job) {
  std::map<std::string, bool> headers;
  job.tree.visit_headers(job.file, job.source, [&](const std::string& name, const TreeFile* own) {
    headers.emplace(name, own != nullptr);
    return true;
  });
  return headers;
}

// Where a library is included only under a condition, so must its further headers be.
int place_for(const Source& source, std::string_view header, int use) {
  const std::string library = std::string(before(header, "/")) + "/";
  int place = use;
  for (const int word : source.places_of("include")) {
    if (word < use && source.content(word + 1).starts_with(library)) {
      if (source.is_under_branch_of(use, word)) {
        return use;
      }
      place = source.line_end(word);
    }
  }
  return place;
}

}  // namespace

void include_header_for_name(Job& job) {
  const std::map<std::string, bool> named = headers_seen(job);
  for (const Match& match : job.matches) {
    for (const auto& [names, header] : job.step.table) {
      if (!named.contains(header) && fits_any(names, job.source[match.span.last - 1])) {
        job.editor.need_import("<" + header + ">", place_for(job.source, header, match.span.first));
      }
    }
  }
}

// Any header that the data does not know might bring the name, so the file is then left alone.
void include_once_implied_header(Job& job) {
  bool relied = false;

  job.tree.visit_headers(job.file, job.source, [&](const std::string& header, const TreeFile* own) {
    const bool once_brought_it = fits_any(job.data("once"), header);
    const bool unknown = own == nullptr && !once_brought_it && !fits_any(job.data("never"), header);
    relied = !unknown && (relied || once_brought_it);
    return !unknown;
  });
  for (const Match& match : relied ? job.matches : std::vector<Match>()) {
    job.support(match.span.first);
  }
}

void define_constant(Job& job) {
  std::set<std::string_view> defined;
  for (int i = 0; i < job.source.size(); ++i) {
    if (job.source.reads(i, {"#", "define"})) {
      defined.insert(job.source[i + 2]);
    } else if (job.source[i].starts_with("M_") && job.source.is_any(i - 1, {"{", ","}) &&
               job.source[statement_start(job.source, job.source.parent(i))] == "enum") {
      defined.insert(job.source[i]);
    }
  }
  for (const Match& match : job.matches) {
    const std::string_view name = job.source[match.span];
    if (!defined.contains(name) && !job.data(name).empty()) {
      job.editor.need_helper(fmt::format("#ifndef {0}\n#define {0}{1}{2}\n#endif\n", name,
                                         job.data(name).starts_with('(') ? "" : " ", job.data(name)),
                             match.span.first);
    }
  }
}

void guard_posix_header(Job& job) {
  const Source& source = job.source;
  const std::map<std::string, bool> named = headers_seen(job);
  std::map<std::string, bool> is_needed;
  for (const Match& match : job.matches) {
    const int name = match.span.last - 1;
    const std::string header(source.content(name));
    // Under a condition of the project's own, it is presumably meant for the systems that have it.
    const int opener = source.branch_at(name).opener;
    const bool conditional = !source.branch_at(name).certain && (opener != 0 || source[1] != "ifndef");
    if (conditional || (named.contains(header) && named.at(header))) {
      continue;
    }
    if (!is_needed.contains(header)) {
      const std::vector<std::string_view> globs = split(job.data(header), " ");
      bool& needed = is_needed[header];
      for (int i = 0; i < source.size() && !needed; ++i) {
        needed = source.is_word(i) && source.token(i).place != TokenPlace::Directive &&
                 !is_qualified(source, i) && std::ranges::any_of(globs, [&](std::string_view glob) {
                   return glob.ends_with('(') ? source[i + 1] == "(" && source[i] == before(glob, "(")
                                              : glob_matches(glob, source[i]);
                 });
      }
    }
    if (is_needed.at(header)) {
      job.report({name, name + 1});
    } else {
      job.editor.guard(match.span, "#ifndef _WIN32");
    }
  }
}

void guard_affinity(Job& job) {
  const Source& source = job.source;
  std::set<int> bodies;
  for (const Match& match : job.matches) {
    bodies.insert(function_body(source, match.span.first));
  }
  for (const int body : bodies) {
    const Span inside{body + 1, source.partner(body)};
    const std::string header = to_lower(source[Span{statement_start(source, body), body}]);
    // What it does besides must still happen on Windows.
    const bool assigns =
        std::ranges::any_of(std::views::iota(inside.first, std::max(inside.first, inside.last)), [&](int i) {
          return source[i + 1] == "=" && source[source.parent(i)] == "{" && starts_statement(source, i);
        });
    if (!assigns && inside.size() > 0 && before(header, "(").contains("void ") &&
        before(header, "(").contains("affinity") &&
        source.token(body).branch == source.token(inside.last).branch) {
      job.editor.guard(inside, "#ifndef _WIN32");
    }
  }
}

}  // namespace gpubuild::patch
