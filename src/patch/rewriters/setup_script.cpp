#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

// The tokens of the block that holds the token, from there on.
Span rest_of_block(const Source& source, int index) {
  Span rest{index, index};
  while (rest.last < source.size() && source.is_under_branch_of(rest.last, index)) {
    ++rest.last;
  }
  return rest;
}

bool mentions(const Source& source, Span span, std::initializer_list<std::string_view> words) {
  for (int i = span.first; i < span.last; ++i) {
    if (std::ranges::contains(words, source.content(i))) {
      return true;
    }
  }
  return false;
}

std::optional<Span> keyword_argument(const Source& source, int open, std::string_view name) {
  for (const Span argument : source.arguments(open)) {
    if (source.reads(argument.first, {name, "="})) {
      return Span{argument.first + 2, argument.last};
    }
  }
  return std::nullopt;
}

// Adds items to a list that a call takes by keyword. False if `**` might already pass that keyword.
bool extend_keyword(Job& job, int open, std::string_view name, const std::string& items) {
  const Source& source = job.source;
  const std::vector<Span> arguments = source.arguments(open);
  if (const std::optional<Span> value = keyword_argument(source, open, name)) {
    if (source[value->first] == "[" && source.next(value->first) == value->last &&
        !mentions(source, *value, {"for"})) {
      job.editor.insert_after(value->first, value->size() > 2 ? items + ", " : items);
    } else {
      job.editor.wrap(*value, fmt::format("[{}] + list(", items), ")");
    }
    return true;
  }
  if (arguments.empty() || source[arguments.back().first] == "*") {
    return false;
  }
  const Span last = arguments.back();
  const bool own_line =
      source.line_of(source.token(last.first - 1).begin) != source.line_of(source.token(last.first).begin);
  job.editor.insert_after(
      last.last - 1,
      fmt::format(",{}{}=[{}]", own_line ? "\n" + std::string(source.indentation(last.first)) : " ", name,
                  items));
  return true;
}

// Tells the paths that are sure to be relative, following the script's own variables.
class Paths {
 public:
  explicit Paths(const Source& source) : source_(source) {
    for (int i = 0; i < source.size(); ++i) {
      if (source.is_word(i) && starts_statement(source, i)) {
        if (source.is_any(i + 1, {"=", "+="})) {
          values_.emplace(source[i], Span{i + 2, source.line_end(i)});
        } else if (source[i + 1] == "." && source.is_any(i + 2, {"append", "extend"})) {
          values_.emplace(source[i], Span{i + 4, source.partner(i + 3)});
        }
      }
    }
  }

  bool is_relative(Span value) {
    const int first = value.first;
    for (int i = first; i < value.last; i = source_.next(i)) {
      if (source_.is_any(i, {"+", "/"})) {
        return is_relative({first, i}) || (source_[i + 1] == "[" && is_relative({i + 1, value.last}));
      }
    }
    if (source_[first] == "[") {
      return std::ranges::any_of(source_.arguments(first), [&](Span item) { return is_relative(item); });
    }
    if (source_.is_string(first)) {
      return is_relative_text(value);
    }
    if (value.size() == 1) {
      return is_relative_variable(source_[first]);
    }
    const int open = source_.partner(value.last - 1);
    return source_.is_any(open - 1, {"join", "Path", "str", "normpath"}) &&
           !source_.arguments(open).empty() && is_relative(source_.arguments(open).front());
  }

 private:
  bool is_relative_text(Span value) {
    const std::string_view text = source_.content(value.first);
    if (text.starts_with("{}") && source_.reads(value.first + 1, {".", "format", "("})) {
      const std::vector<Span> arguments = source_.arguments(value.first + 3);
      return !arguments.empty() && is_relative(arguments.front());
    }
    if (text.starts_with('{')) {
      return is_relative_variable(before(text.substr(1), "}"));
    }
    return !text.empty() && !is_absolute(text) && !std::string_view("%$~").contains(text.substr(0, 1));
  }

  bool is_relative_variable(std::string_view name) {
    if (known_.emplace(name, false).second && known_.size() < Source::nesting_limit) {
      const auto [first, last] = values_.equal_range(name);
      known_[name] = std::any_of(first, last, [&](const auto& entry) { return is_relative(entry.second); });
    }
    return known_[name];
  }

  const Source& source_;
  std::multimap<std::string_view, Span> values_;
  std::map<std::string_view, bool> known_;
};

// The folder that a list item such as "-Iinclude" or "-I{}".format(folder) names, if it is relative.
std::optional<std::string> relative_include(const Source& source, Paths& paths, Span item) {
  const std::string_view flag = source.content(item.first);
  if (!source.is_string(item.first) || !flag.starts_with("-I")) {
    return std::nullopt;
  }
  const std::string_view folder = trim(flag.substr(2));
  Span value{item.first + 2, item.last};
  if (folder == "{}" && source.reads(item.first + 1, {".", "format", "("})) {
    value = {item.first + 4, item.last - 1};
  } else if (item.size() == 1) {
    const bool relative =
        !folder.empty() && !is_absolute(folder) && (is_word_char(folder[0]) || folder[0] == '.');
    return relative ? std::optional(replace_all(source[item], flag, folder)) : std::nullopt;
  } else if (!(folder.empty() && source[item.first + 1] == "+") &&
             !(folder == "%s" && source[item.first + 1] == "%")) {
    return std::nullopt;
  }
  return paths.is_relative(value) ? std::optional(std::string(source[value])) : std::nullopt;
}

// The found calls that the value at this token reaches, through variables; nothing if it also goes elsewhere.
std::optional<std::vector<int>> calls_given(const Job& job, int index, int depth = 0) {
  const Source& source = job.source;
  for (const Match& match : job.matches) {
    if (const int call = match.span.last - 1; index > call && index < source.partner(call)) {
      return std::vector{call};
    }
  }
  int first = index;
  while (source.parent(first) >= 0 && source[source.parent(first)] != "(") {
    first = source.parent(first);
  }
  first = source.parent(first) < 0 ? statement_start(source, first) : -1;
  constexpr int deepest = 3;
  if (depth > deepest || !source.is_any(first + 1, {"=", "+="}) || source.token(index).branch != 0) {
    return std::nullopt;
  }
  std::vector<int> calls;
  for (const int use : uses_of(source, source[first], {source.line_end(first), source.size()})) {
    if (starts_statement(source, use) || (source[use + 1] == "=" && source.parent(use) >= 0)) {
      continue;
    }
    const auto reached = calls_given(job, use, depth + 1);
    if (!reached) {
      return std::nullopt;
    }
    append(calls, *reached);
  }
  return calls;
}

// The folders go to include_dirs: PyTorch takes any nvcc option that holds "arch", as a path might, for a
// choice of architecture.
bool move_include_flags(Job& job, Paths& paths) {
  const Source& source = job.source;
  std::map<int, Strings> folders;  // by call
  std::vector<std::pair<std::vector<Span>, std::vector<bool>>> lists;
  for (int open = 0; open < source.size(); ++open) {
    const auto is_include = [&](Span item) { return source.content(item.first).starts_with("-I"); };
    if (source[open] != "[" || std::ranges::none_of(source.arguments(open), is_include)) {
      continue;
    }
    const std::vector<int> users = calls_given(job, open).value_or(std::vector<int>());
    std::vector<bool> removed;
    for (const Span item : users.empty() ? std::vector<Span>() : source.arguments(open)) {
      const std::optional<std::string> folder = relative_include(source, paths, item);
      removed.push_back(folder.has_value());
      for (const int call : folder ? users : std::vector<int>()) {
        add_once(folders[call], "os.path.abspath(" + *folder + ")");
      }
    }
    if (std::ranges::contains(removed, true)) {
      lists.emplace_back(source.arguments(open), removed);
    }
  }
  // One list for all would let a compiler find a header that was meant for another.
  const auto names_all = [&](const auto& list) {
    return std::ranges::count(list.second, true) == std::ssize(folders.begin()->second);
  };
  if (folders.size() == 1 && !std::ranges::all_of(lists, names_all)) {
    for (const auto& [items, is_include] : lists) {
      for (const auto& [item, is_relative] : std::views::zip(items, is_include)) {
        if (is_relative) {
          job.editor.replace(item,
                             "\"-I\" + os.path.abspath(" + *relative_include(source, paths, item) + ")");
          job.support(item.first);
        }
      }
    }
    return true;
  }
  if (folders.empty() || std::ranges::any_of(folders, [&](const auto& call) {
        return source[source.arguments(call.first).back().first] == "*";
      })) {
    return false;
  }
  for (const auto& [call, list] : folders) {
    extend_keyword(job, call, "include_dirs", join(list, ", "));
    job.support(call);
  }
  for (const auto& [items, removed] : lists) {
    job.editor.remove_items(items, removed);
  }
  return true;
}

// Itself, or through one of the script's functions.
bool uses_gpu(const Source& source, Span code, int depth = 0) {
  constexpr int deepest = 3;
  std::set<std::string_view> called;
  for (int i = code.first; i < code.last; ++i) {
    if (source.reads(i, {".", "cuda", "("}) ||
        (source.reads(i, {"device", "="}) && source.content(i + 2).starts_with("cuda"))) {
      return true;
    }
    if (source.is_word(i) && source[i + 1] == "(" && source[i - 1] != "def" && depth < deepest) {
      called.insert(source[i]);
    }
  }
  return mentions(source, code,
                  {"FORCE_CUDA", "TORCH_CUDA_ARCH_LIST", "get_device_capability", "get_device_properties",
                   "get_device_name", "current_device", "set_device"}) ||
         std::ranges::any_of(source.places_of("def"), [&](int def) {
           return called.contains(source[def + 1]) &&
                  uses_gpu(source, rest_of_block(source, source.line_end(def)), depth + 1);
         });
}

// Whether the answer of torch.cuda.is_available() at this token decides if the GPU is used.
bool guards_gpu_use(const Source& source, int index, int depth = 0) {
  const int first = statement_start(source, index);
  Span governed{first, source.line_end(first)};
  if (source.is_any(first, {"if", "elif"})) {
    governed.last = rest_of_block(source, governed.last).last;
    while (source.is_any(governed.last, {"elif", "else"}) &&
           source.token(governed.last).branch == source.token(first).branch) {
      governed.last = rest_of_block(source, source.line_end(governed.last)).last;
    }
  }
  if (source[first] == "assert" ||
      (source[first] != "return" && mentions(source, governed, {"return", "raise", "exit"}))) {
    governed.last = rest_of_block(source, first).last;
  }
  if (uses_gpu(source, governed)) {
    return true;
  }
  const int opener = source.branch_at(first).opener;
  int holder = source[first + 1] == "=" ? first : -1;
  holder = source[first] == "return" && source[opener] == "def" ? opener + 1 : holder;
  constexpr int deepest = 2;
  return holder >= 0 && depth < deepest &&
         std::ranges::any_of(
             uses_of(source, source[holder], {governed.last, source.size()}),
             [&](int use) { return guards_gpu_use(source, use, depth + 1); });
}

}  // namespace

void make_includes_absolute(Job& job) {
  const Source& source = job.source;
  Paths paths(source);
  std::erase_if(job.matches,
                [&](const Match& match) { return source.arguments(match.span.last - 1).empty(); });
  if (move_include_flags(job, paths)) {
    return;
  }
  for (const Match& match : job.matches) {
    const std::optional<Span> folders = keyword_argument(source, match.span.last - 1, "include_dirs");
    if (!folders || !paths.is_relative(*folders)) {
      continue;
    }
    job.support(match.span.first);
    if (source[folders->first] != "[" || source.next(folders->first) != folders->last ||
        mentions(source, *folders, {"for"})) {
      job.editor.wrap(*folders, "[os.path.abspath(folder) for folder in ", "]");
      continue;
    }
    for (const Span folder : source.arguments(folders->first)) {
      if (paths.is_relative(folder)) {
        job.editor.wrap(folder, "os.path.abspath(", ")");
      }
    }
  }
}

void extend_call(Job& job) {
  for (const auto& [keyword, item] : job.step.table) {
    if (mentions(job.source, {0, job.source.size()}, {item})) {
      continue;
    }
    for (const Match& match : job.matches) {
      extend_keyword(job, match.span.last - 1, keyword, "\"" + item + "\"");
    }
    return;
  }
}

void open_gpu_gate(Job& job) {
  const Source& source = job.source;
  for (const Match& match : job.matches) {
    const int first = statement_start(source, match.span.first);
    // Outside setup.py, only an assertion ahead of a compile on import is a build's gate.
    const bool gates_build =
        file_name(job.file.path) == "setup.py" ||
        (source[first] == "assert" && source.token(first).branch != 0 &&
         mentions(source, rest_of_block(source, first), {"extra_cuda_cflags", "with_cuda"}));
    if (gates_build && !guards_gpu_use(source, match.span.first)) {
      const bool alone = source.is_any(match.span.first - 1, {"if", "elif", "assert"}) &&
                         source.is_any(match.span.last, {":", ",", ""});
      job.editor.wrap(match.span, alone ? "" : "(",
                      fmt::format(R"( or os.getenv("FORCE_CUDA", "0") == "1"{})", alone ? "" : ")"));
      job.support(match.span.first);
    }
  }
}

void keep_exec_locals(Job& job) {
  const Source& source = job.source;
  const std::string name =
      uses_of(source, "namespace", {0, source.size()}).empty() ? "namespace" : "exec_namespace";
  for (const Match& match : job.matches) {
    int function = source.token(match.span.first).branch;
    while (function > 0 && source[source.branch(function).opener] != "def") {
      function = source.branch(function).parent;
    }
    if (function <= 0) {
      continue;
    }
    const int body = source.line_end(source.branch(function).opener);
    std::vector<int> reads = uses_of(source, "locals", {match.span.last, rest_of_block(source, body).last});
    std::erase_if(
        reads, [&](int i) { return !source.reads(i + 1, {"(", ")"}) || !source.is_any(i + 3, {"[", "."}); });
    // The dictionary must exist at each read.
    int outer = source.token(match.span.first).branch;
    while (source[source.branch(outer).opener] == "with") {
      outer = source.branch(outer).parent;
    }
    // A second exec may use what the first defined.
    const bool is_alone = uses_of(source, "exec", rest_of_block(source, body)).size() == 1;
    if (!reads.empty() && (!is_alone || !source.is_end(match.span.first - 1) ||
                           (outer != function && !std::ranges::all_of(reads, [&](int read) {
                              return source.is_under_branch_of(read, match.span.first);
                            })))) {
      job.report(match.span);
      continue;
    }
    if (!reads.empty()) {
      job.editor.insert_before(match.span.first,
                               fmt::format("{} = locals()\n{}", name, source.indentation(match.span.first)));
      job.editor.insert_before(match.span.last - 1, ", globals(), " + name);
    }
    for (const int read : reads) {
      // The function's own variables win, as they did, and a statement in between may have bound one.
      const bool follows_at_once = statement_start(source, read) == match.span.last + 1;
      job.editor.replace({read, read + 3},
                         follows_at_once ? name : fmt::format("{{**{}, **dict(locals())}}", name));
    }
  }
}

}  // namespace gpubuild::patch
