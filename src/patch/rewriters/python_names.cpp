#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/structure.h"

// Follows a file's imports to the names that have moved. The data is `old.dotted.name => NEW`, where NEW is
// `module:name`, `module:` for a module itself, an expression, or nothing for what is gone and is reported.
namespace gpubuild::patch {
namespace {

struct Imported {
  Span item;
  std::string dotted;  // what it names in full
  std::string local;   // the name that it binds
  bool renamed = false;
};

struct ImportStatement {
  Span span;
  bool is_from = false;
  std::vector<Imported> items;
};

std::string joined(const Source& source, Span span) {
  std::string text;
  for (int i = span.first; i < span.last; ++i) {
    text += source[i];
  }
  return text;
}

ImportStatement read_import(const Source& source, int first) {
  ImportStatement statement{.span = {first, first}, .is_from = source[first] == "from"};
  int keyword = first;
  for (int& last = statement.span.last; !source.is_end(last) && source[last] != ";"; ++last) {
    keyword = source[last] == "import" ? last : keyword;
  }
  const std::string prefix = statement.is_from ? joined(source, {first + 1, keyword}) + "." : "";
  const int brackets = source[keyword + 1] == "(" ? 1 : 0;
  const int end = statement.span.last - brackets;
  for (Span item{0, keyword + brackets}; item.last + 1 < end;) {
    item.first = ++item.last;
    while (item.last < end && source[item.last] != ",") {
      ++item.last;
    }
    const bool renamed = item.size() > 2 && source[item.last - 2] == "as";
    statement.items.push_back({item, prefix + joined(source, {item.first, item.last - (renamed ? 2 : 0)}),
                               std::string(source[renamed ? item.last - 1 : item.first]), renamed});
  }
  return statement;
}

class NameMover {
 public:
  explicit NameMover(Job& job)
      : job_(job), source_(job.source), moves_(job.step.table.begin(), job.step.table.end()) {}

  void run() {
    std::vector<int> words;
    std::vector<int> f_strings;
    for (int i = 0; i < source_.size(); ++i) {
      if (source_.is_any(i, {"import", "from"}) && starts_statement(source_, i)) {
        statements_.push_back(read_import(source_, i));
        i = statements_.back().span.last;
      } else if (source_.is_word(i) && source_[i + 1] == "." && !is_qualified(source_, i)) {
        words.push_back(i);
      } else if (source_.is_string(i) &&
                 to_lower(source_[i].substr(0, source_[i].find_first_of("\"'"))).contains('f')) {
        f_strings.push_back(i);
      }
    }
    for (const ImportStatement& statement : statements_) {
      for (const Imported& item : statement.items) {
        modules_[item.local] = statement.is_from || item.renamed ? item.dotted : item.local;
      }
    }
    for (const int word : words) {
      move_use(word);
    }
    for (const int string : f_strings) {
      if (!is_exempt(string)) {
        move_in_f_string(string);
      }
    }
    // Uses go first, so that a module that is gone is known to have none left.
    if (job_.editor.empty()) {
      for (const ImportStatement& statement : statements_) {
        move_import(statement);
      }
    }
  }

 private:
  bool is_exempt(int index) { return !source_.is_live(index) || !job_.admits({.span = {index, index + 1}}); }

  bool is_parameter(int word) const {
    for (int id = source_.token(word).branch; id > 0; id = source_.branch(id).parent) {
      const int open = source_.branch(id).opener + 2;
      if (source_[open - 2] == "def" && std::ranges::any_of(source_.arguments(open), [&](Span each) {
            return source_[each.first] == source_[word];
          })) {
        return true;
      }
    }
    return false;
  }

  // `np.float = float` is somebody's own repair.
  bool is_assigned(Span name) const {
    return std::ranges::any_of(source_.places_of(source_[name.last - 1]), [&](int last) {
      const int first = last + 1 - name.size();
      return source_[last + 1] == "=" && starts_statement(source_, first) &&
             source_[Span{first, last + 1}] == source_[name];
    });
  }

  bool is_gone(std::string_view dotted) const {
    return std::ranges::any_of(moves_, [&](const auto& move) {
      return move.second.empty() && (dotted == move.first || dotted.starts_with(move.first + "."));
    });
  }

  // Whether a builtin's name may mean something else here.
  bool is_shadowed(const std::string& name) {
    if (!shadowed_.contains(name)) {
      shadowed_[name] = modules_.contains(name) || modules_.contains("*") || is_rebound(source_, name);
    }
    return shadowed_.at(name);
  }

  // The lexer takes an f-string for one token.
  void move_in_f_string(int string) {
    const std::string_view text = source_[string];
    for (const auto& [alias, module] : modules_) {
      const std::string start = alias + ".";
      for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
        const std::string_view rest = text.substr(at + start.size());
        const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_word_char));
        const auto move = moves_.find(fmt::format("{}.{}", module, name));
        const std::size_t brace = text.find_last_of("{}", at);
        if (move == moves_.end() || move->second.empty() || move->second.contains('"') ||
            brace == std::string_view::npos || text[brace] != '{' || text[brace - 1] == '{' ||
            is_word_char(text[at - 1]) || text[at - 1] == '.') {
          continue;
        }
        const std::size_t begin = source_.token(string).begin + at;
        job_.editor.replace_bytes(begin, begin + start.size() + name.size(),
                                  expression_for(move->second, alias, string));
      }
    }
  }

  std::string expression_for(const std::string& place, std::string_view written, int use) {
    if (!place.contains(":")) {
      if (!is_shadowed(place)) {
        return place;
      }
      job_.editor.need_import("builtins", use);
      return "builtins." + place;
    }
    std::string module(before(place, ":"));
    const auto alias = modules_.find(written);
    if (alias->second == module) {
      module = alias->first;
    } else {
      job_.editor.need_import(module, use);
    }
    return after(place, ":").empty() ? module : fmt::format("{}.{}", module, after(place, ":"));
  }

  void move_use(int first) {
    const auto module = modules_.find(source_[first]);
    if (module == modules_.end() || is_exempt(first) || is_parameter(first)) {
      return;
    }
    std::string dotted = module->second;
    int last = first + 1;
    while (source_[last] == "." && source_.is_word(last + 1)) {
      dotted += joined(source_, {last, last + 2});
      last += 2;
      const auto move = moves_.find(dotted);
      if (move != moves_.end() && !move->second.empty()) {
        if (!is_assigned({first, last})) {
          job_.editor.replace({first, last}, expression_for(move->second, source_[first], first));
        }
        return;
      }
    }
    if (is_gone(dotted) && !is_guarded(source_, first)) {
      job_.report({first, last});
    }
  }

  static std::string import_of(const std::string& place, const std::string& local) {
    const std::string_view module = before(place, ":");
    const std::string_view name = after(place, ":");
    if (!place.contains(":")) {
      return fmt::format("{} = {}", local, place);
    }
    const std::string alias = (name.empty() ? module : name) == local ? "" : " as " + local;
    return name.empty() ? fmt::format("import {}{}", module, alias)
                        : fmt::format("from {} import {}{}", module, name, alias);
  }

  void move_import(const ImportStatement& statement) {
    if (is_exempt(statement.span.first)) {
      return;
    }
    Strings lines;
    std::vector<Span> items;
    std::vector<bool> removed;
    const bool still_used = !job_.reported.empty();
    for (const Imported& item : statement.items) {
      const auto move = moves_.find(item.dotted);
      const bool binds_name = statement.is_from || item.renamed;
      const bool moved = move != moves_.end() && !move->second.empty() && binds_name;
      const bool unused =
          move != moves_.end() && move->second.empty() && !still_used &&
          !is_guarded(source_, item.item.first) &&
          (binds_name ? source_.places_of(item.local).size() == 1 : item.dotted.contains("."));
      if (moved) {
        lines.push_back(import_of(move->second, item.local));
      } else if (unused && !binds_name && !is_imported(item.local)) {
        lines.push_back("import " + item.local);
      } else if (!unused && is_gone(item.dotted) && !is_guarded(source_, item.item.first)) {
        job_.report(item.item);
      }
      items.push_back(item.item);
      removed.push_back(moved || unused);
    }
    const bool own_line = source_.is_end(statement.span.first - 1) && source_.is_end(statement.span.last);
    const std::string separator =
        own_line ? "\n" + std::string(source_.indentation(statement.span.first)) : "; ";
    if (std::ranges::count(removed, false) > 0) {
      job_.editor.remove_items(items, removed);
      if (!lines.empty()) {
        job_.editor.insert_before(statement.span.first, join(lines, separator) + separator);
      }
    } else if (lines.empty() && own_line && !items.empty()) {
      job_.editor.remove(statement.span);
    } else if (!items.empty()) {
      job_.editor.replace(statement.span, lines.empty() ? "pass" : join(lines, separator));
    }
  }

  bool is_imported(const std::string& module) const {
    return std::ranges::any_of(statements_, [&](const ImportStatement& statement) {
      return !statement.is_from && source_.token(statement.span.first).branch == 0 &&
             std::ranges::any_of(statement.items,
                                 [&](const Imported& i) { return i.dotted == module && !i.renamed; });
    });
  }

  Job& job_;
  const Source& source_;
  std::map<std::string, std::string> moves_;
  std::vector<ImportStatement> statements_;
  std::map<std::string, std::string, std::less<>> modules_;  // by the name that an import binds
  std::map<std::string, bool> shadowed_;
};

}  // namespace

void move_python_names(Job& job) {
  NameMover(job).run();
}

}  // namespace gpubuild::patch
