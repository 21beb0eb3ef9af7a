#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "patch/diff/hunks.h"

namespace gpubuild::patch {
namespace {

using Kind = HunkLine::Kind;

constexpr int highest_line = 100'000'000;

// Git writes an unusual name as a C string.
std::string unquoted(std::string_view text) {
  std::string name;
  for (std::size_t i = 1; i < text.size() && text[i] != '"'; ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      name += text[i];
      continue;
    }
    ++i;
    if (is_digit(text[i]) && i + 2 < text.size()) {
      name += static_cast<char>(((text[i] - '0') * 64) + ((text[i + 1] - '0') * 8) + (text[i + 2] - '0'));
      i += 2;
    } else {
      name += text[i] == 't' ? '\t' : text[i];
    }
  }
  return name;
}

std::string path_in(std::string_view text) {
  text = trim(before(trim(text), "\t"));
  // A paste turns the tab before diff's time stamp into a space.
  for (std::size_t i = 0; i + 11 < text.size(); ++i) {
    if (text[i] == ' ' && parse_int(text.substr(i + 1, 4)) && text[i + 5] == '-' && text[i + 8] == '-' &&
        text[i + 11] == ' ') {
      text = trim(text.substr(0, i));
    }
  }
  const std::string path = replace_all(text.starts_with('"') ? unquoted(text) : std::string(text), "\\", "/");
  return path == "/dev/null" ? "" : path;
}

bool read_range(std::string_view text, int& start, int& count) {
  start = parse_int(before(text, ",")).value_or(-1);
  count = text.contains(",") ? parse_int(after(text, ",")).value_or(-1) : 1;
  return std::min(start, count) >= 0 && std::max(start, count) <= highest_line;
}

class DiffParser {
 public:
  DiffParser(std::string_view text, std::string source)
      : lines_(lines_of(text)), source_(std::move(source)) {}

  std::vector<FileDiff> parse() {
    while (at_ < lines_.size()) {
      if (lines_[at_].starts_with("@@ -")) {
        read_hunk();
      } else {
        read_header(lines_[at_]);
        ++at_;
      }
    }
    std::erase_if(files_, [](const FileDiff& file) {
      return file.hunks.empty() && !file.renames && !file.sets_mode && !file.old_path.empty() &&
             !file.new_path.empty();
    });
    if (files_.empty()) {
      throw Error(source_ + " holds no unified diff: there is no '--- OLD', '+++ NEW' and '@@' in it");
    }
    return std::move(files_);
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(fmt::format("{}:{}: {}", source_, at_ + 1, problem));
  }

  bool names_files(std::size_t at) const {
    return at + 2 < lines_.size() && lines_[at].starts_with("--- ") && lines_[at + 1].starts_with("+++ ") &&
           lines_[at + 2].starts_with("@@ -");
  }

  bool ends_hunk(std::size_t at) const {
    return at >= lines_.size() || lines_[at].starts_with("@@ -") || lines_[at].starts_with("diff -") ||
           lines_[at] == "-- " || names_files(at);
  }

  void read_header(std::string_view line) {
    if (line.starts_with("diff --git ")) {
      const std::string_view names = trim(line.substr(11));
      const std::size_t middle = names.size() / 2;  // the names differ only where more lines give them
      files_.push_back({path_in(names.substr(0, middle)), path_in(names.substr(middle))});
      in_git_header_ = true;
    } else if (names_files(at_)) {
      if (!in_git_header_) {
        files_.emplace_back();
      }
      files_.back().old_path = path_in(line.substr(4));
      files_.back().new_path = path_in(lines_[++at_].substr(4));
    } else if (line.starts_with("GIT binary patch") || line.starts_with("Binary files ")) {
      fail("the diff changes a binary file, which only `git apply` can do");
    } else if (in_git_header_) {
      read_git_header(line, files_.back());
    }
  }

  void read_git_header(std::string_view line, FileDiff& file) const {
    const bool about_mode = line.contains("mode ") || line.starts_with("index ");
    if (line.starts_with("copy from ") ||
        (about_mode && (line.ends_with(" 120000") || line.ends_with(" 160000")))) {
      fail("the diff changes a link or a submodule, or copies a file, which only `git apply` can do");
    } else if (line.starts_with("rename from ")) {
      file.old_path = "a/" + path_in(line.substr(12));
      file.renames = true;
    } else if (line.starts_with("rename to ")) {
      file.new_path = "b/" + path_in(line.substr(10));
    } else if (line.starts_with("new file mode ")) {
      file.old_path.clear();
      file.sets_mode = line.ends_with("755");
    } else if (line.starts_with("deleted file mode ")) {
      file.new_path.clear();
    } else if (line.starts_with("new mode ")) {
      file.sets_mode = true;
    }
  }

  void read_hunk() {
    const std::vector<std::string_view> words = split(lines_[at_], " ");
    Hunk hunk{.line = static_cast<int>(at_) + 1};
    if (words.size() < 3 || !words[2].starts_with('+') ||
        !read_range(words[1].substr(1), hunk.old_start, hunk.old_count) ||
        !read_range(words[2].substr(1), hunk.new_start, hunk.new_count)) {
      fail("this is not a hunk header such as '@@ -12,7 +12,8 @@'");
    }
    if (files_.empty() || (files_.back().old_path.empty() && files_.back().new_path.empty())) {
      fail("no '--- OLD' and '+++ NEW' lines name the file that this hunk changes");
    }
    in_git_header_ = false;
    int old_left = hunk.old_count;
    int new_left = hunk.new_count;
    for (++at_; !ends_hunk(at_) || (at_ < lines_.size() && lines_[at_] == "-- " && old_left > 0 &&
                                    !hunk.damaged && old_left > new_left);
         ++at_) {
      const std::string_view line = lines_[at_];
      const char marker = line.empty() ? ' ' : line.front();
      if (line.starts_with("\\ ") && !hunk.lines.empty()) {
        hunk.lines.back().ends_file = true;
        continue;
      }
      const Kind kept = marker == '+' ? Kind::Added : Kind::Context;
      const Kind kind = marker == '-' ? Kind::Removed : kept;
      const bool full = old_left <= 0 && new_left <= 0;
      if (full && (kind == Kind::Context || line == "--" || line == "---")) {
        break;
      }
      const bool marked = kind != Kind::Context || marker == ' ';
      hunk.damaged |= !marked;
      hunk.lines.push_back({kind, line.substr(marked && !line.empty() ? 1 : 0), line});
      old_left -= kind == Kind::Added ? 0 : 1;
      new_left -= kind == Kind::Removed ? 0 : 1;
    }
    hunk.damaged |= old_left != 0 || new_left != 0;
    files_.back().hunks.push_back(std::move(hunk));
  }

  std::vector<std::string_view> lines_;
  std::string source_;
  std::size_t at_ = 0;
  bool in_git_header_ = false;
  std::vector<FileDiff> files_;
};

}  // namespace

std::vector<FileDiff> parse_diff(std::string_view text, const std::string& source) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(source +
                " is UTF-16, as PowerShell's > writes it; save it as UTF-8, or use git diff --output");
  }
  return DiffParser(without_bom(text), source).parse();
}

Hunk reversed(Hunk hunk) {
  std::swap(hunk.old_start, hunk.new_start);
  std::swap(hunk.old_count, hunk.new_count);
  for (HunkLine& line : hunk.lines) {
    if (line.kind != Kind::Context) {
      line.kind = line.kind == Kind::Added ? Kind::Removed : Kind::Added;
    }
  }
  return hunk;
}

}  // namespace gpubuild::patch
