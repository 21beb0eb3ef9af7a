#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <optional>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/divergence.h"

// Before Volta the hardware brought a warp's lanes back together after a branch, and a shuffle acted on those
// that had got there. Now the mask has to name them. Where they are known to be all of them, it is the full
// one.
namespace gpubuild::patch {
namespace {

struct ProjectFacts : WarpFacts {
  NameSet called_by_some;  // shuffling routines that only a part of a warp may enter
};

struct Definition {
  const Source* source;
  Routine routine;

  bool mentions(const std::function<bool(std::string_view)>& test) const {
    for (int i = routine.body.first; i < routine.body.last; ++i) {
      if (source->is_word(i) && test((*source)[i])) {
        return true;
      }
    }
    return false;
  }
};

// The routines that mention such a word, themselves or through others. A kernel is launched, not entered.
NameSet reaching(const std::vector<Definition>& all, const std::function<bool(std::string_view)>& test) {
  NameSet names;
  for (bool grew = true; grew;) {
    grew = false;
    for (const Definition& each : all) {
      if (!each.routine.is_kernel && !names.contains(each.routine.name) &&
          each.mentions([&](std::string_view word) { return test(word) || names.contains(word); })) {
        grew = names.insert(each.routine.name).second;
      }
    }
  }
  return names;
}

void note_what_macro_hides(const Definition& macro, WarpFacts& facts) {
  const auto& [source, routine] = macro;
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return macro.mentions([&](std::string_view word) { return std::ranges::contains(words, word); });
  };
  const int last = routine.body.last - 1;
  if (has({"continue", "break", "goto"}) || (*source)[last] == "{") {
    facts.jumping.insert(routine.name);
  }
  if (has({"return"})) {
    facts.returning.insert(routine.name);
  }
  if ((*source)[last] == "else" || ((*source)[last] == ")" && !has({"do"}) &&
                                    source->is_any(source->partner(last) - 1, {"if", "for", "while"}))) {
    facts.heads.insert(routine.name);
  }
}

// Routines are known by name alone, so overloads share their fate.
ProjectFacts study(const Tree& tree) {
  std::list<Source> sources;
  std::vector<Definition> all;
  for (const TreeFile& file : tree.files()) {
    const std::string text = file.language == Language::Cpp ? tree.read(file) : "";
    if (std::ranges::any_of(std::array{"__global__", "__device__", "threadIdx", "__shfl", "__ballot", "__any",
                                       "__all", "continue"},
                            [&](const char* word) { return text.contains(word); })) {
      const Source& source = sources.emplace_back(text, Language::Cpp, tree.target());
      for (Routine& routine : routines_of(source)) {
        all.push_back({&source, std::move(routine)});
      }
    }
  }
  ProjectFacts facts{
      {.shuffling = reaching(all, is_old_warp_intrinsic),
       .synchronizing = reaching(all, waits_for_other_threads),
       .per_thread = reaching(all, [](std::string_view word) { return word == "threadIdx"; })}};
  NameSet functions = facts.shuffling;
  for (const Definition& each : all) {
    if (each.source->token(each.routine.head.first).place != TokenPlace::Code) {
      note_what_macro_hides(each, facts);
      functions.erase(each.routine.name);
    }
  }
  // Whoever calls it through a pointer does not name it.
  for (const Source& source : sources) {
    for (int i = 0; i < source.size(); ++i) {
      if (source.is_word(i) && !source.is_any(i + 1, {"(", "<"}) && functions.contains(source[i])) {
        facts.called_by_some.emplace(source[i]);
      }
    }
  }
  std::multimap<std::string_view, std::string_view> calls;
  for (const auto& [source, routine] : all) {
    std::optional<Divergence> divergence;
    for (int i = routine.body.first; i < routine.body.last; ++i) {
      if (const std::string_view callee = (*source)[i]; facts.shuffling.contains(callee)) {
        calls.emplace(routine.name, callee);
        if (!(divergence ? *divergence : divergence.emplace(*source, routine, facts)).whole_warp_reaches(i)) {
          facts.called_by_some.emplace(callee);
        }
      }
    }
  }
  // An operator's callers do not name it.
  facts.called_by_some.emplace("operator");
  for (Strings pending(facts.called_by_some.begin(), facts.called_by_some.end()); !pending.empty();) {
    const auto [first, last] = calls.equal_range(pending.back());
    pending.pop_back();
    for (const auto& [caller, callee] : std::ranges::subrange(first, last)) {
      if (facts.called_by_some.emplace(callee).second) {
        pending.emplace_back(callee);
      }
    }
  }
  return facts;
}

}  // namespace

void add_warp_masks(Job& job) {
  const Source& source = job.source;
  const auto& facts = job.tree.remembered<ProjectFacts>(&job.step, nullptr, [&] { return study(job.tree); });
  const std::vector<Routine> routines = routines_of(source);
  std::map<const Routine*, Divergence> analysed;
  for (const Match& match : job.matches) {
    const int name = match.span.first;
    const auto routine = std::ranges::find_if(routines, [&](const Routine& each) {
      return name >= each.body.first && name < each.body.last && is_word_char(each.name[0]);
    });
    if (routine == routines.end() || facts.called_by_some.contains(routine->name) ||
        !analysed.try_emplace(&*routine, source, *routine, facts).first->second.whole_warp_reaches(name)) {
      job.report({name, name + 1});
    } else {
      job.editor.insert_after(name, "_sync");
      job.editor.insert_after(name + 1, "0xffffffff, ");
    }
  }
}

// Before Volta a warp ran in lockstep, so `volatile` alone let its lanes read what the others had just
// written.
void report_lockstep_exchanges(Job& job) {
  const Source& source = job.source;
  const auto has_barrier = [&](Span span) {
    return to_lower(source[span]).contains("sync") || source[span].contains("barrier");
  };
  for (const Match& match : job.matches) {
    int name = match.span.first;
    while (!source.is_any(name + 1, {"=", ",", ")", ";", "[", ""})) {
      ++name;
    }
    const int open = source.parent(name);
    const int body = source[open] == "(" ? source.next(open) : open;
    int previous = -1;
    for (const int use :
         uses_of(source, source[name], {name + 1, source[body] == "{" ? source.partner(body) : name})) {
      const std::string_view index =
          source[use + 1] == "[" ? source[Span{use + 2, source.partner(use + 1)}] : "";
      const int first = statement_start(source, use);
      const std::vector<int> written = uses_of(source, source[name], {first, use});
      if (index.find_first_of("+-^") == std::string_view::npos || written.empty()) {
        continue;
      }
      const int block = source.parent(first);
      const int head = statement_start(source, block);
      const bool loops =
          source[first] == "for" || (source[head] == "for" && !has_barrier({head, source.partner(block)}));
      if ((loops && source[Span{source[first] == "for" ? first : head, use}].find_first_of(">/") !=
                        std::string_view::npos) ||
          (previous >= 0 && previous < first && !has_barrier({previous, use}))) {
        job.report({use, use + 1});
        break;
      }
      previous = use;
    }
  }
}

}  // namespace gpubuild::patch
