#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "syntax/branches.h"

namespace gpubuild {
namespace {

using Truth = std::optional<bool>;  // nothing when it cannot be known

Truth compare(std::string_view name, std::strong_ordering order) {
  if (name == "==" || name == "!=") {
    return std::is_eq(order) == (name == "==");
  }
  if (name == "<" || name == ">=") {
    return std::is_lt(order) == (name == "<");
  }
  return name == ">" || name == "<=" ? Truth(std::is_gt(order) == (name == ">")) : Truth();
}

// sys.version_info, its [0] or its .major, against a number or a tuple.
Truth python_version_test(const Source& source, Span span, const PatchTarget& target) {
  int at = span.first + 3;
  const bool major_only = source.reads(at, {"[", "0", "]"}) || source.reads(at, {".", "major"});
  if (major_only) {
    at += source[at] == "[" ? 3 : 2;
  }
  if (source.next(at + 1) != span.last) {
    return {};
  }
  const std::string_view written = major_only ? source[at + 1] : source[Span{at + 2, span.last - 1}];
  const std::optional<Version> bound = Version::parse(replace_all(replace_all(written, " ", ""), ",", "."));
  if (!bound || (target.python.empty() && *bound >= Version{3, 8})) {
    return {};
  }
  const Version python = target.python.empty() ? Version{3, 8} : target.python;
  const std::strong_ordering order = python.first(bound->size()) <=> *bound;
  // A longer tuple is greater than its own beginning.
  return compare(source[at], std::is_eq(order) && !major_only ? std::strong_ordering::greater : order);
}

Truth python_test(const Source& source, Span span, const PatchTarget& target) {
  const std::string_view whole = source[span];
  if (whole == "True" || whole == "False" || whole == "six.PY3" || whole == "six.PY2") {
    return whole == "True" || whole == "six.PY3";
  }
  if (source.reads(span.first, {"sys", ".", "version_info"})) {
    return python_version_test(source, span, target);
  }
  const bool windows = target.os == Os::Windows;
  if (whole == "IS_WINDOWS" || whole == "IS_LINUX" || whole == "IS_MACOS") {
    return whole == (windows ? "IS_WINDOWS" : "IS_LINUX");
  }
  if (whole.starts_with("torch.version.hip") || (span.size() == 1 && is_switch_for_amd(whole))) {
    return whole.ends_with(" is None") || whole.ends_with("== None");
  }
  std::string_view actual;
  int at = span.first + 3;
  if (source.reads(span.first, {"os", ".", "name"})) {
    actual = windows ? "nt" : "posix";
  } else if (source.reads(span.first, {"sys", ".", "platform"})) {
    actual = windows ? "win32" : "linux";
  } else if (source.reads(span.first, {"platform", ".", "system", "(", ")"})) {
    actual = windows ? "Windows" : "Linux";
    at += 2;
  } else {
    return {};
  }
  if (at + 2 == span.last && source.is_string(at + 1)) {
    return compare(source[at], actual <=> source.content(at + 1));
  }
  if (at + 5 == span.last && source.reads(at, {".", "startswith", "("}) && source.is_string(at + 3)) {
    return actual.starts_with(source.content(at + 3));
  }
  return {};
}

Truth cmake_version_test(const Source& source, int first, const PatchTarget& target) {
  static const std::map<std::string_view, std::string_view> comparisons = {
      {"LESS", "<"}, {"LESS_EQUAL", "<="}, {"EQUAL", "=="}, {"GREATER_EQUAL", ">="}, {"GREATER", ">"}};
  const std::string name = replace_all(replace_all(source.content(first), "${", ""), "}", "");
  const std::string_view tool = before(name, "_VERSION");
  const std::string_view part = after(name, "_VERSION");
  const auto comparison = comparisons.find(replace_all(source[first + 1], "VERSION_", ""));
  const std::optional<Version> bound = Version::parse(source.content(first + 2));
  if ((tool != "CUDA" && tool != "CUDAToolkit" && tool != "CMAKE_CUDA_COMPILER") || tool == name ||
      (!part.empty() && part != "_MAJOR") || comparison == comparisons.end() || !bound ||
      target.cuda.empty()) {
    return {};
  }
  // Only FindCUDA's version stops at the minor number.
  const std::strong_ordering order = target.cuda.first(part.empty() ? 2 : 1) <=> *bound;
  const bool has_patch_number = tool != "CUDA" && part.empty();
  return compare(comparison->second,
                 std::is_eq(order) && has_patch_number ? std::strong_ordering::greater : order);
}

Truth cmake_test(const Source& source, Span span, const PatchTarget& target) {
  if (span.size() == 3) {
    return cmake_version_test(source, span.first, target);
  }
  const std::string_view name = source[span];
  if (name == "WIN32" || name == "MSVC" || name == "UNIX") {
    return (target.os == Os::Windows) == (name != "UNIX");
  }
  return (span.size() == 1 && is_switch_for_amd(name)) || name == "APPLE" || name == "ANDROID" ||
                 name == "IOS" || name == "MINGW"
             ? Truth(false)
             : Truth();
}

// A condition of Python or CMake, which spell and, or and not alike but for letter case.
Truth truth_of(const Source& source, Span span, const PatchTarget& target) {
  if (span.size() > Source::nesting_limit) {
    return {};
  }
  for (const bool deciding : {true, false}) {
    for (int i = span.first; i < span.last; i = source.next(i)) {
      if (to_lower(source[i]) == (deciding ? "or" : "and")) {
        const Truth left = truth_of(source, {span.first, i}, target);
        const Truth right = truth_of(source, {i + 1, span.last}, target);
        if (left == deciding || right == deciding) {
          return deciding;
        }
        return left && right ? Truth(!deciding) : Truth();
      }
    }
  }
  if (span.size() > 1 && to_lower(source[span.first]) == "not") {
    const Truth inner = truth_of(source, {span.first + 1, span.last}, target);
    return inner ? Truth(!*inner) : inner;
  }
  if (source[span.first] == "(" && source.next(span.first) == span.last) {
    return truth_of(source, {span.first + 1, span.last - 1}, target);
  }
  return source.language() == Language::Python ? python_test(source, span, target)
                                               : cmake_test(source, span, target);
}

bool tests_a_version(std::string_view test) {
  const std::string text = replace_all(to_lower(test), "cmake_version", "");
  return (text.contains("version") || text.contains("major") || text.contains("cuda_ver") ||
          text.contains("nvcc_ver")) &&
         std::ranges::any_of(text, is_digit) && !text.contains("sys.version") &&
         !text.contains("cxx_compiler_version");
}

class Blocks {
 public:
  explicit Blocks(std::vector<Branch>& branches) : branches_(branches) {
    branches_ = {{.passes = host_pass}};
  }

  int current() const { return open_.empty() ? 0 : open_.back().branch; }
  std::size_t depth() const { return open_.size(); }

  // `continued` is for an elif or else of the block that was closed last.
  void open(int opener, Truth truth, bool continued, std::string_view test = "") {
    const Branch outer = branches_[current()];
    const Open earlier = continued ? closed_ : Open{};
    const bool reached = outer.passes != 0 && !earlier.taken && truth != false;
    const bool undecided = earlier.undecided || !truth;
    const bool by_version = earlier.by_version || (!truth && tests_a_version(test));
    branches_.push_back({current(), opener, reached ? host_pass : Passes{0}, outer.certain && !undecided,
                         outer.by_version || by_version});
    open_.push_back(
        {static_cast<int>(branches_.size()) - 1, earlier.taken || truth == true, undecided, by_version});
  }

  void close() {
    if (!open_.empty()) {
      closed_ = open_.back();
      open_.pop_back();
    }
  }

 private:
  struct Open {
    int branch = 0;
    bool taken = false;
    bool undecided = false;
    bool by_version = false;
  };

  std::vector<Branch>& branches_;
  std::vector<Open> open_;
  Open closed_;
};

// The colon that ends the header of a compound statement, or -1.
int python_header_colon(const Source& source, Span line) {
  if (source.is_any(line.first, {"if", "elif", "else", "try", "except", "finally", "for", "while", "with",
                                 "def", "class", "async"})) {
    for (int i = line.first; i < line.last; i = source.next(i)) {
      if (source[i] == ":" && source[i + 1] != "=") {
        return i;
      }
    }
  }
  return source[line.last - 2] == ":" ? line.last - 2 : -1;
}

}  // namespace

bool mark_script_blocks(const Source& source, const PatchTarget& target, std::vector<Token>& tokens,
                        std::vector<Branch>& branches) {
  Blocks blocks(branches);
  std::vector<std::size_t> indents;  // of Python's open headers
  const auto mark = [&](Span span) {
    for (int i = span.first; i < span.last; ++i) {
      tokens[i].branch = blocks.current();
    }
  };
  for (Span line; line.last < source.size() && blocks.depth() <= Source::nesting_limit;) {
    line.first = line.last;
    const bool cmake = source.language() == Language::CMake;
    line.last =
        std::min(cmake ? source.next(line.first + 1) : source.line_end(line.first) + 1, source.size());
    const std::string name = source.is_word(line.first) ? to_lower(source[line.first]) : "";
    if (source.language() == Language::Python) {
      const std::size_t indent = source.indentation(line.first).size();
      for (; !indents.empty() && indent <= indents.back(); indents.pop_back()) {
        blocks.close();
      }
      mark(line);
      if (const int colon = python_header_colon(source, line); colon >= 0) {
        const bool tests = name == "if" || name == "elif";
        const Truth truth = tests ? truth_of(source, {line.first + 1, colon}, target) : Truth();
        blocks.open(line.first, name == "else" ? true : truth, name == "else" || name == "elif",
                    tests ? source[Span{line.first, colon}] : "");
        indents.push_back(indent);
        mark({colon + 1, line.last});
      }
      continue;
    }
    const bool continued = name == "else" || name == "elseif";
    if (continued || name == "endif" || name == "endfunction" || name == "endmacro" || name == "endforeach") {
      blocks.close();
    }
    mark(line);
    if (cmake && (name == "if" || name == "elseif")) {
      blocks.open(line.first, truth_of(source, {line.first + 1, line.last}, target), continued, source[line]);
    } else if (!cmake &&
               source.is_any(line.first + (continued ? 1 : 0), {"ifeq", "ifneq", "ifdef", "ifndef"})) {
      blocks.open(line.first, Truth(), continued, source[line]);
    } else if (continued || (cmake && (name == "function" || name == "macro" || name == "foreach"))) {
      blocks.open(line.first, continued ? Truth(true) : Truth(), continued);
    }
  }
  return blocks.depth() <= Source::nesting_limit;
}

}  // namespace gpubuild
