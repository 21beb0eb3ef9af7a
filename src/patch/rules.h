#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "patch/keywords.h"
#include "patch/pattern.h"
#include "syntax/source.h"

// Rules as their files give them. docs/writing-rules.md describes the format.
namespace gpubuild::patch {

// The targets that need a rule or one of its steps.
struct Gate {
  std::optional<Os> os;
  std::vector<std::pair<std::string, VersionRange>> versions;

  bool admits(const PatchTarget& target) const;
  std::string str() const;
};

struct Job;
using Rewriter = void (*)(Job& job);
using MatchFilter = bool (*)(const Source& source, const Match& match);

struct Search {
  Pattern pattern;
  std::optional<std::string> replacement;  // without one, a match is reported or given to the rewriter
  Keywords::Requirement requirement;
};

struct Condition {
  enum class Reach { File, Includes, Project };

  Reach reach;
  bool wanted;
  Search search;
};

struct Step {
  Language language = Language::Cpp;
  Strings files;  // globs of file names; empty for all
  Gate gate;
  std::vector<Search> searches;
  std::vector<MatchFilter> filters;
  std::vector<MatchFilter> evidence;  // where one fails, the edit is only possible
  std::vector<Condition> conditions;
  Strings imports;  // headers or modules that the new text needs
  Strings helpers;  // definitions that it needs
  Rewriter rewriter = nullptr;
  std::vector<std::pair<std::string, std::string>> table;  // the rewriter's data
  Strings words;                                           // a file must hold one of them
  Keywords::Requirement requirement;
  std::string message;
  std::string fix;
  bool spares_own_names = false;  // a match of a name that the project defines is left
  bool stops_build = true;        // false where what is reported fails later, or only perhaps
};

struct Example {
  struct File {
    std::string name;
    std::string before;
    std::string after;
  };

  std::string title;
  std::map<std::string, std::string> settings;  // for the tests that run it
  std::vector<File> files;
};

struct Rule {
  std::string id;
  std::string summary;
  std::string reason;
  Gate gate;
  bool opt_in = false;
  bool is_bundled = false;
  std::vector<Step> steps;
  std::vector<Example> examples;
};

// The id is the file's name without ".rule". Throws Error naming the file and line.
Rule parse_rule(const std::string& path, std::string_view text, bool is_bundled = false);
// The bundled rules and those in the folders, by id. A user's rule replaces a bundled one of the same id.
std::vector<Rule> load_rules(const Strings& folders);

}  // namespace gpubuild::patch
