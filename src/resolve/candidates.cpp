#include "resolve/candidates.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "model/tool_names.h"
#include "resolve/constraints.h"
#include "resolve/pins.h"

namespace gpubuild {

Candidates judge_candidates(const Question& question) {
  Candidates candidates;
  for (const CudaToolkit& toolkit : question.inventory.toolkits) {
    const Targets targets = choose_targets(toolkit, question);
    candidates.toolkits.push_back({&toolkit, fmt::format("{} ({})", describe(toolkit), toolkit.root),
                                   meets_pin(toolkit, question.pins.cuda),
                                   toolkit_conflicts(toolkit, targets, question),
                                   toolkit_merits(toolkit, targets, question), targets});
  }
  const std::string compiler_pin = spelled_out(question.pins.host_compiler, question.inventory.compilers);
  for (const HostCompiler& compiler : question.inventory.compilers) {
    candidates.compilers.push_back(
        {&compiler,
         fmt::format("{} ({})", describe(compiler), compiler.msvc ? compiler.msvc->instance : compiler.path),
         meets_pin(compiler, compiler_pin) &&
             meets_toolset_pin(compiler, question.pins.msvc, question.inventory),
         compiler_conflicts(compiler), compiler_merits(compiler, question.inventory)});
  }
  std::ranges::stable_sort(candidates.toolkits, outranks, &ToolkitCandidate::merits);
  std::ranges::stable_sort(candidates.compilers, outranks, &CompilerCandidate::merits);
  return candidates;
}

Conflicts obstacles(const CompilerCandidate& compiler, const CudaToolkit& toolkit, const Question& question) {
  return compiler.conflicts.empty() ? pair_conflicts(toolkit, *compiler.installed, question)
                                    : compiler.conflicts;
}

Conflicts obstacles(const ToolkitCandidate& toolkit, const Candidates& candidates, const Question& question) {
  Conflicts first = toolkit.conflicts;
  for (const CompilerCandidate& compiler : candidates.compilers) {
    if (toolkit.conflicts.empty() && compiler.usable()) {
      Conflicts conflicts = obstacles(compiler, *toolkit.installed, question);
      if (conflicts.empty()) {
        return {};
      }
      if (first.empty()) {
        first = std::move(conflicts);
      }
    }
  }
  return first;
}

namespace {

template <typename List>
const typename List::value_type* named_by(const List& list, const std::string& variable) {
  const auto found = std::ranges::find_if(list, [&](const auto& candidate) {
    return std::ranges::contains(candidate.installed->origins, variable);
  });
  return found == list.end() ? nullptr : &*found;
}

Conflict first_of(const Conflicts& conflicts) {
  return conflicts.empty() ? Conflict{"variable-replaced", Part::Other, "a stronger variable names another"}
                           : conflicts.front();
}

Conflict names_no_toolkit(const std::string& value, Os os) {
  if (std::ranges::contains(value, path_list_separator(os))) {
    return {"cuda-home-malformed", Part::Other, "it is written like a PATH list, but must be one folder"};
  }
  return {"variable-replaced", Part::Other, "there is no nvcc there"};
}

Conflict names_no_compiler(const std::string& value, Os os) {
  if (os == Os::Windows && !to_lower(value).ends_with("\\cl.exe") &&
      !std::ranges::contains(Strings{"cl", "cl.exe"}, to_lower(value))) {
    return {"mixed-toolchains", Part::Other, "on Windows nvcc works only with MSVC's cl.exe"};
  }
  return {"variable-replaced", Part::Other,
          value.contains(' ') && os != Os::Windows ? "nvcc needs one program, without a launcher or options"
                                                   : "there is no such compiler"};
}

// Variables with one cause share one finding.
class Replacements {
 public:
  void add(const std::string& name, const std::string& value, const Conflict& why,
           const std::string& instead) {
    auto same =
        std::ranges::find_if(groups_, [&](const Group& group) { return group.why.reason == why.reason; });
    Group& group =
        same != groups_.end() ? *same : groups_.emplace_back(Group{.why = why, .instead = instead});
    group.names.push_back(name);
    group.settings.push_back(fmt::format("{}={}", name, value));
  }

  Findings findings() const {
    Findings findings;
    for (const Group& group : groups_) {
      const std::string names = join(group.names, " and ");
      findings.push_back(
          {group.why.id, Severity::Warning,
           fmt::format("{} {} replaced: {}", names, group.names.size() == 1 ? "is" : "are", group.why.reason),
           join(group.settings, "\n"),
           fmt::format("gpubuild uses {}; for builds without it, correct or unset {}", group.instead,
                       names)});
      findings.back().is_handled = true;
    }
    return findings;
  }

 private:
  struct Group {
    Conflict why;
    std::string instead;
    Strings names;
    Strings settings;
  };
  std::vector<Group> groups_;
};

}  // namespace

Findings replaced_variables(const Candidates& candidates, const Pair& chosen, const Question& question) {
  const Variables& variables = question.inventory.variables;
  Replacements replacements;
  // A flag overrides variables on purpose.
  for (const std::string& name : question.pins.cuda.empty() ? toolkit_variables() : Strings()) {
    const std::string value = variables.get(name);
    if (const ToolkitCandidate* named = named_by(candidates.toolkits, name);
        !value.empty() && named != chosen.toolkit) {
      replacements.add(name, value,
                       named != nullptr ? first_of(obstacles(*named, candidates, question))
                                        : names_no_toolkit(value, variables.os()),
                       chosen.toolkit->label);
    }
  }
  for (const std::string& name : question.pins.pin_compiler() ? Strings() : compiler_variables()) {
    const std::string value = compiler_named_by(name, variables.get(name));
    const CompilerCandidate* kept =
        (name == "CXX" || name == "CC") && chosen.cxx != nullptr ? chosen.cxx : chosen.compiler;
    if (const CompilerCandidate* named = named_by(candidates.compilers, name);
        !value.empty() && named != kept) {
      replacements.add(name, variables.get(name),
                       named != nullptr ? first_of(obstacles(*named, *chosen.toolkit->installed, question))
                                        : names_no_compiler(unquoted(variables, name), variables.os()),
                       kept->label);
    }
  }
  return replacements.findings();
}

}  // namespace gpubuild
