#include "model/catalogue.h"

#include <fmt/format.h>

#include <map>

#include "base/embedded.h"
#include "base/error.h"

namespace gpubuild {
namespace {

using Kind = LogSign::Kind;

// Without comments, and with each indented line joined to the one before.
Strings entries_of(std::string_view text) {
  Strings entries;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with(' ') && !entries.empty()) {
      entries.back() += fmt::format(" {}", trim(line));
    } else if (!line.empty() && !line.starts_with('#')) {
      entries.emplace_back(line);
    }
  }
  return entries;
}

class Catalogue {
 public:
  Catalogue() {
    // The marks come first, since they define the forms.
    for (const char* name : {"marks", "machine", "source", "gpubuild"}) {
      file_ = name;
      for (const std::string& entry : entries_of(embedded_file("profiles/causes/" + file_ + ".txt"))) {
        read(entry);
      }
    }
  }

  std::map<std::string, KnownCause, std::less<>> causes;
  std::vector<LogSign> signs;
  std::map<std::string, FindingId> runtime_errors;

 private:
  void read(std::string_view entry) {
    static const std::map<std::string_view, std::string KnownCause::*> texts{{"means", &KnownCause::means},
                                                                             {"detail", &KnownCause::detail},
                                                                             {"fix", &KnownCause::fix},
                                                                             {"avoid", &KnownCause::avoid},
                                                                             {"layer", &KnownCause::layer}};
    const std::vector<std::string_view> key = split(before(entry, ": "), " ");
    const std::string_view value = after(entry, ": ");
    if (entry.starts_with('[')) {
      id_ = before(entry.substr(1), "]");
      if (file_ != "marks" &&
          !causes.emplace(id_, KnownCause{FindingId::from_data(id_), file_ == "gpubuild" ? "" : file_})
               .second) {
        fail(entry);
      }
    } else if (key.front() == "form") {
      forms_[std::string(key.back())].emplace_back(value);
    } else if (const auto text = texts.find(key.front()); text != texts.end()) {
      causes.at(id_).*text->second = value;
    } else if (key.front() == "follows") {
      for (const std::string_view id : split(value, " ")) {
        causes.at(id_).follows.emplace_back(id);
      }
    } else if (key.front() == "runtime-error") {
      for (const std::string_view part : split(value, " ")) {
        runtime_errors.emplace(part, causes.at(id_).id);
      }
    } else if (const auto forms = forms_.find(key.front()); forms != forms_.end()) {
      for (const std::string& form : forms->second) {
        add_sign(key, Kind::Sign, replace_all(form, "@", value));
      }
    } else {
      add_sign(key, kind_of(key.front(), entry), std::string(value));
    }
  }

  Kind kind_of(std::string_view key, std::string_view entry) const {
    static const std::map<std::string_view, Kind> of_key{
        {"sign", Kind::Sign}, {"alarm", Kind::Alarm}, {"hint", Kind::Hint}};
    static const std::map<std::string_view, Kind> of_mark{{"error", Kind::Error},
                                                          {"warning", Kind::Warning},
                                                          {"quoting-warning", Kind::QuotingWarning},
                                                          {"long-warning", Kind::LongWarning},
                                                          {"footer", Kind::Footer},
                                                          {"success", Kind::Success}};
    if (!of_key.contains(key)) {
      fail(entry);
    }
    if (file_ != "marks") {
      return of_key.at(key);
    }
    return of_mark.contains(id_) ? of_mark.at(id_) : Kind::Clue;
  }

  // The key is "sign", "sign if CLUE..." or "sign unless CLUE".
  void add_sign(const std::vector<std::string_view>& key, Kind kind, std::string pattern) {
    LogSign& sign = signs.emplace_back(LogSign{id_, kind, std::move(pattern)});
    if (key.size() > 2) {
      sign.clues_absent = key[1] == "unless";
      sign.clues = Strings(key.begin() + 2, key.end());
    }
  }

  [[noreturn]] void fail(std::string_view entry) const {
    throw Error(fmt::format("profiles/causes/{}.txt: '{}' is unknown or repeated", file_, entry));
  }

  std::string file_;
  std::string id_;
  std::map<std::string, Strings, std::less<>> forms_;
};

const Catalogue& catalogue() {
  static const Catalogue loaded;
  return loaded;
}

void add_rule_text(KnownCause& cause, std::string_view rule) {
  const Strings head = entries_of(before(rule, "\n== "));
  const auto value_of = [&](std::string_view key) {
    const auto entry =
        std::ranges::find(head, key, [](const std::string& text) { return before(text, ": "); });
    return entry == head.end() ? "" : std::string(after(*entry, ": "));
  };
  if (const std::string reason = value_of("reason"); cause.means.empty()) {
    cause.fault = "source";
    cause.means = reason.substr(0, std::min(reason.find(". "), reason.size() - 1));
  }
  if (cause.fault == "source" && rule.contains("\n== rewrite")) {
    cause.fix = fmt::format("Run `gpubuild patch DIR{}`{}. {}{}",
                            value_of("opt-in") == "yes" ? " --only " + cause.id.str() : "",
                            std::ranges::contains(head, "when: windows") ? " for Windows" : "",
                            value_of("summary"), cause.fix.empty() ? "" : "\nBy hand: " + cause.fix);
  } else if (cause.fix.empty()) {
    cause.fix = "`gpubuild patch --check DIR` lists the places. " + value_of("summary");
  }
}

}  // namespace

const std::vector<LogSign>& log_signs() {
  return catalogue().signs;
}

KnownCause known_cause(FindingId id) {
  const auto entry = catalogue().causes.find(id.str());
  KnownCause cause = entry != catalogue().causes.end() ? entry->second : KnownCause{id};
  for (const EmbeddedFile& file : embedded_files_under(fmt::format("patches/{}.rule", id.str()))) {
    add_rule_text(cause, file.content);
  }
  return cause;
}

std::optional<FindingId> cause_of_runtime_error(std::string_view name) {
  std::optional<FindingId> cause;
  std::size_t longest = 0;
  for (const auto& [part, id] : catalogue().runtime_errors) {
    if (part.size() > longest && name.contains(part)) {
      cause = id;
      longest = part.size();
    }
  }
  return cause;
}

}  // namespace gpubuild
