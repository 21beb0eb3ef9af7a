#include "patch/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/path.h"
#include "patch/rewriters/registry.h"
#include "platform/files.h"

namespace gpubuild::patch {
namespace {

const std::map<std::string, Version PatchTarget::*, std::less<>>& tools() {
  static const std::map<std::string, Version PatchTarget::*, std::less<>> table = {
      {"cuda", &PatchTarget::cuda},   {"torch", &PatchTarget::torch}, {"python", &PatchTarget::python},
      {"numpy", &PatchTarget::numpy}, {"cmake", &PatchTarget::cmake}, {"gcc", &PatchTarget::gcc}};
  return table;
}

struct Field {
  std::string_view key;
  std::string value;
  int line;
};

// What stands between one "== kind name" or "-- kind name" line and the next.
struct Section {
  std::string_view kind;
  std::string_view name;
  int line = 0;
  std::vector<std::string_view> lines;

  std::string text() const {
    std::string joined;
    for (const std::string_view text_line : lines) {
      joined.append(text_line).push_back('\n');
    }
    joined.erase(joined.find_last_not_of('\n') + 1);
    return joined + "\n";
  }
};

std::vector<Section> sections_of(std::string_view text) {
  std::vector<Section> sections(1);
  int number = 0;
  for (const std::string_view line : lines_of(without_bom(text))) {
    ++number;
    if (line.starts_with("== ") || line.starts_with("-- ")) {
      const std::string_view heading = trim(line.substr(3));
      sections.push_back({before(heading, " "), trim(after(heading, " ")), number});
    } else {
      sections.back().lines.push_back(line);
    }
  }
  return sections;
}

[[noreturn]] void refuse(std::string_view what, std::string_view name, const Strings& known) {
  const std::optional<std::string> meant = nearest(name, known);
  throw Error(fmt::format("there is no {} '{}'; {}", what, name,
                          meant ? "did you mean '" + *meant + "'?" : "the choices are " + join(known, ", ")));
}

template <typename Table>
auto look_up(const Table& table, std::string_view what, std::string_view name) {
  const auto found = table.find(name);
  if (found == table.end()) {
    Strings known;
    for (const auto& entry : table) {
      known.emplace_back(entry.first);
    }
    refuse(what, name, known);
  }
  return found->second;
}

void add_to_gate(Gate& gate, std::string_view text) {
  if (text == "windows" || text == "linux") {
    gate.os = text == "windows" ? Os::Windows : Os::Linux;
    return;
  }
  const std::string_view tool(text.begin(), std::ranges::find_if_not(text, is_letter));
  look_up(tools(), "tool", tool);
  const std::optional<VersionRange> range = VersionRange::parse(trim(text.substr(tool.size())));
  if (!range) {
    throw Error(fmt::format("'{}' is not a range of versions such as 'torch >=1.5, <2'", text));
  }
  gate.versions.emplace_back(tool, *range);
}

std::vector<Language> languages_in(std::string_view text) {
  std::vector<Language> languages;
  for (const std::string_view name : split(text, ", ")) {
    if (!language_named(name)) {
      refuse("language", name, {"c++", "python", "cmake", "make"});
    }
    languages.push_back(*language_named(name));
  }
  return languages;
}

std::pair<std::string, std::string> sides_of(std::string_view text) {
  if (!text.contains("=>")) {
    throw Error("write this as 'OLD => NEW'");
  }
  return {std::string(trim(before(text, "=>"))), std::string(trim(after(text, "=>")))};
}

Search change_of(std::string_view text, Language language) {
  const auto [from, to] = sides_of(text);
  Search search{Pattern(from, language), to};
  for (const std::string& name : names_in(to)) {
    if (!search.pattern.captures(name)) {
      throw Error(fmt::format("the pattern has no ${}", name));
    }
  }
  return search;
}

std::optional<Condition> condition_of(const Field& field, Language language) {
  static const std::map<std::string_view, Condition::Reach> reaches = {
      {"file", Condition::Reach::File},
      {"sees", Condition::Reach::Includes},
      {"project", Condition::Reach::Project}};
  const std::string_view sense = before(field.key, "-");
  const auto reach = reaches.find(after(field.key, "-"));
  if ((sense != "if" && sense != "unless") || reach == reaches.end()) {
    return std::nullopt;
  }
  const std::optional<Language> other = language_named(before(field.value, ": "));
  const std::string_view pattern = other ? after(field.value, ": ") : field.value;
  return Condition{reach->second, sense == "if", {Pattern(pattern, other.value_or(language))}};
}

class RuleParser {
 public:
  explicit RuleParser(bool is_bundled) : rule_{.is_bundled = is_bundled} {}

  int line() const { return line_; }

  Rule parse(std::string_view text) {
    const std::vector<Section> sections = sections_of(text);
    for (const Section& section : sections) {
      if (section.kind == "helper") {
        helpers_[section.name] = section.text();
      }
    }
    for (const Section& section : sections) {
      line_ = section.line;
      if (section.line == 0) {
        read_head(section);
      } else if (section.kind == "rewrite" || section.kind == "report") {
        read_step(section);
      } else if (section.kind == "example") {
        read_example(section);
      } else if (section.kind == "before" || section.kind == "after" || section.kind == "keeps") {
        read_example_file(section);
      } else if (section.kind != "helper") {
        refuse("section", section.kind,
               {"rewrite", "report", "helper", "example", "before", "after", "keeps"});
      }
    }
    line_ = 1;
    if (rule_.summary.empty() || rule_.steps.empty()) {
      throw Error("a rule needs a summary, and a '== rewrite' or '== report' section");
    }
    return std::move(rule_);
  }

 private:
  std::vector<Field> fields_of(const Section& section) {
    std::vector<Field> fields;
    line_ = section.line;
    for (const std::string_view text : section.lines) {
      ++line_;
      if (trim(text).empty() || text.starts_with('#')) {
        continue;
      }
      if (is_space(text[0]) && !fields.empty()) {
        // A list of choices may be broken after a '|'.
        std::string& value = fields.back().value;
        value.append(value.empty() || (value.ends_with('|') && !value.ends_with("||")) ? "" : " ")
            .append(trim(text));
      } else if (text.contains(":")) {
        fields.push_back({trim(before(text, ":")), std::string(trim(after(text, ":"))), line_});
      } else {
        throw Error("expected 'key: value'");
      }
    }
    return fields;
  }

  void read_head(const Section& section) {
    for (const Field& field : fields_of(section)) {
      line_ = field.line;
      if (field.key == "summary" || field.key == "reason") {
        (field.key == "summary" ? rule_.summary : rule_.reason) = field.value;
      } else if (field.key == "when") {
        add_to_gate(rule_.gate, field.value);
      } else if (field.key == "opt-in") {
        rule_.opt_in = look_up(answers_, "answer", field.value);
      } else {
        shared_.push_back(field);
      }
    }
  }

  void read_step(const Section& section) {
    std::vector<Field> fields = shared_;
    append(fields, fields_of(section));
    std::vector<Language> languages = {Language::Cpp};
    for (const Field& field : fields) {
      line_ = field.line;
      languages = field.key == "in" ? languages_in(field.value) : languages;
    }
    for (const Language language : languages) {
      Step& step = rule_.steps.emplace_back(Step{.language = language, .spares_own_names = rule_.is_bundled});
      for (const Field& field : fields) {
        line_ = field.line;
        read_step_field(field, step);
      }
      line_ = section.line;
      const bool reports = std::ranges::any_of(step.searches, [](const Search& s) { return !s.replacement; });
      if (step.rewriter == nullptr && (step.searches.empty() || (reports && step.message.empty()))) {
        throw Error("a step needs a 'change', or a 'find' and a 'message'");
      }
    }
  }

  void read_step_field(const Field& field, Step& step) const {
    const std::string_view key = field.key;
    if (key == "change") {
      step.searches.push_back(change_of(field.value, step.language));
    } else if (key == "find") {
      step.searches.push_back({Pattern(field.value, step.language)});
    } else if (std::optional<Condition> condition = condition_of(field, step.language)) {
      step.conditions.push_back(std::move(*condition));
    } else if (key == "when") {
      add_to_gate(step.gate, field.value);
    } else if (key == "files" || key == "words") {
      for (const std::string_view word : split(field.value, ", ")) {
        (key == "files" ? step.files : step.words).emplace_back(word);
      }
    } else if (key == "where" || key == "certain-where") {
      for (const std::string_view name : split(field.value, ", ")) {
        (key == "where" ? step.filters : step.evidence).push_back(look_up(match_filters(), "place", name));
      }
    } else if (key == "include" || key == "import") {
      step.imports.push_back(field.value);
    } else if (key == "helper") {
      step.helpers.push_back(look_up(helpers_, "helper", field.value));
    } else if (key == "rewriter") {
      step.rewriter = look_up(rewriters(), "rewriter", field.value);
    } else if (key == "data") {
      step.table.push_back(sides_of(field.value));
    } else if (key == "message" || key == "fix") {
      (key == "message" ? step.message : step.fix) = field.value;
    } else if (key == "stops-build" || key == "spares-own-names") {
      (key == "stops-build" ? step.stops_build : step.spares_own_names) =
          look_up(answers_, "answer", field.value);
    } else if (key != "in") {
      refuse(
          "key", key,
          {"summary",         "reason",     "when",        "in",          "files",          "words",
           "change",          "find",       "where",       "include",     "import",         "helper",
           "rewriter",        "data",       "message",     "fix",         "stops-build",    "if-file",
           "if-sees",         "if-project", "unless-file", "unless-sees", "unless-project", "certain-where",
           "spares-own-names"});
    }
  }

  void read_example(const Section& section) {
    Example& example = rule_.examples.emplace_back(Example{.title = std::string(section.name)});
    for (const Field& field : fields_of(section)) {
      example.settings[std::string(field.key)] = field.value;
    }
  }

  void read_example_file(const Section& section) {
    if (rule_.examples.empty() || (section.kind == "after" && rule_.examples.back().files.empty())) {
      throw Error("the order is '== example', '-- before FILE', '-- after'");
    }
    std::vector<Example::File>& files = rule_.examples.back().files;
    if (section.kind != "after") {
      files.push_back({std::string(section.name), section.text()});
    }
    files.back().after = section.text();
  }

  const std::map<std::string_view, bool> answers_ = {{"yes", true}, {"no", false}};
  Rule rule_;
  std::vector<Field> shared_;  // fields of the head that every step takes
  std::map<std::string_view, std::string> helpers_;
  int line_ = 0;
};

}  // namespace

bool Gate::admits(const PatchTarget& target) const {
  return os.value_or(target.os) == target.os && std::ranges::all_of(versions, [&](const auto& limit) {
           const Version& version = target.*tools().at(limit.first);
           const bool optional = limit.first == "cuda" || limit.first == "torch";
           return version.empty() ? !optional && limit.second.admits({9999}) : limit.second.admits(version);
         });
}

std::string Gate::str() const {
  Strings parts;
  if (os) {
    parts.emplace_back(name_of(*os));
  }
  for (const auto& [tool, range] : versions) {
    parts.emplace_back(trim(tool + " " + range.str()));
  }
  return parts.empty() ? "any target" : join(parts, " and ");
}

Rule parse_rule(const std::string& path, std::string_view text, bool is_bundled) {
  RuleParser parser(is_bundled);
  try {
    if (text.contains('\0') || (text.contains("\r") && !text.contains("\n"))) {
      throw Error("save this as UTF-8 text with LF or CRLF line ends");
    }
    Rule rule = parser.parse(text);
    const std::string name = file_name(path);
    rule.id = name.substr(0, name.rfind('.'));
    return rule;
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", path, std::max(parser.line(), 1), error.what()));
  }
}

std::vector<Rule> load_rules(const Strings& folders) {
  std::map<std::string, Rule> by_id;
  const auto add = [&](const std::string& path, std::string_view text, bool is_bundled) {
    Rule rule = parse_rule(path, text, is_bundled);
    Rule& slot = by_id[rule.id];
    slot = std::move(rule);
  };
  for (const EmbeddedFile& file : embedded_files_under("patches/")) {
    add(std::string(file.path), file.content, true);
  }
  for (const std::string& folder : folders) {
    Strings paths = find_paths(folder, "*");
    std::erase_if(paths, [](const std::string& path) { return !to_lower(path).ends_with(".rule"); });
    if (paths.empty()) {
      throw Error(fmt::format("{} is not a folder with .rule files", folder));
    }
    for (const std::string& path : paths) {
      add(path, read_file(path, std::size_t{1} << 20), false);
    }
  }
  std::vector<Rule> rules;
  rules.reserve(by_id.size());
  for (auto& [id, rule] : by_id) {
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace gpubuild::patch
