#include "patch/tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <ranges>

#include "base/error.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "platform/files.h"
#include "platform/host.h"
#include "platform/input.h"
#include "project/folder.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

// Build output, and installed copies of libtorch, the toolkit and Python packages; each with its final '/'.
std::set<std::string> foreign_folders(const Strings& paths) {
  const std::set<std::string_view> all(paths.begin(), paths.end());
  std::set<std::string> folders;
  for (const std::string& path : paths) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const std::string_view name = std::string_view(path).substr(folder.size());
    const std::string above = folder.substr(0, folder.rfind('/', folder.size() - 2) + 1);
    if (!folder.empty() &&
        (name == "build-hash" || (name == "CMakeCache.txt" && !all.contains(folder + "CMakeLists.txt")) ||
         (name.starts_with("version.") &&
          (all.contains(folder + "bin/nvcc") || all.contains(folder + "bin/nvcc.exe"))))) {
      folders.insert(folder);
    } else if ((path == above + "crt/host_config.h" && all.contains(above + "cuda_runtime_api.h")) ||
               (name == "METADATA" && folder.ends_with(".dist-info/") && !above.empty())) {
      folders.insert(above);
    }
  }
  return folders;
}

bool is_setuptools_output(const std::string& path) {
  const std::string rooted = "/" + path;
  return std::ranges::any_of(std::array{"/build/lib/", "/build/lib.", "/build/temp.", "/build/bdist.",
                                        "/dist-packages/", "/site-packages/"},
                             [&](const char* part) { return rooted.contains(part); });
}

// As in .gitignore, a glob may name a folder, and one without a slash inside is for any depth.
bool is_excluded(const std::string& path, const Strings& globs) {
  return std::ranges::any_of(globs, [&](const std::string& written) {
    std::string glob = replace_all(written, "\\", "/");
    glob.erase(glob.find_last_not_of('/') + 1);
    if (!glob.starts_with('/') && !glob.starts_with("./")) {
      glob.insert(0, glob.contains("/") ? "/" : "*/");
    }
    glob = replace_all(glob.substr(glob.starts_with("./") ? 1 : 0), "/**/", "*/");
    return glob_matches(glob, "/" + path) || glob_matches(glob + "/*", "/" + path);
  });
}

bool is_build_script(const TreeFile& file) {
  const std::string name = file_name(file.path);
  return name == "setup.py" || name == "CMakeLists.txt" || file.language == Language::Make;
}

using Names = std::set<std::string, std::less<>>;

// The macros that a build script gives the compiler: by -D, in CMake's definitions or in define_macros.
void add_definitions(const Source& script, Names& names) {
  for (int i = 0; i < script.size(); ++i) {
    const bool is_listed = to_lower(script[script.parent(i) - 1]).ends_with("compile_definitions") ||
                           (script.is_string(i) && script[i - 1] == "(" && script[i + 1] == "," &&
                            script.is_any(i - 2, {"[", ",", "("}));
    for (std::string_view word : split(script.is_live(i) ? script.content(i) : "", " ;'\"")) {
      if (is_listed || word.starts_with("-D") || word.starts_with("/D")) {
        word.remove_prefix(word.starts_with("-D") || word.starts_with("/D") ? 2 : 0);
        names.emplace(word.begin(), std::ranges::find_if_not(word, is_word_char));
      }
    }
  }
}

bool ends_with_path(std::string_view path, std::string_view ending) {
  return path.ends_with(ending) &&
         (path.size() == ending.size() || path[path.size() - ending.size() - 1] == '/');
}

std::string_view without_dots(std::string_view path) {
  const std::size_t dots = path.rfind("./");
  return dots == std::string_view::npos ? path : path.substr(dots + 2);
}

// A CR here and there, as in a string or before CRLF, ends no line.
bool has_bare_cr_line_ends(std::string_view text) {
  std::ptrdiff_t bare = 0;
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    bare += at + 1 == text.size() || (text[at + 1] != '\n' && text[at + 1] != '\r') ? 1 : 0;
  }
  return bare > 0 && bare >= std::ranges::count(text, '\n');
}

// As UTF-8 with LF. Without a byte order mark, UTF-16 is read right as far as it is ASCII.
std::string converted_text(const std::string& path) {
  std::string text;
  read_in_pieces(path, [&](std::string_view piece) { text += piece; });
  std::erase(text, '\0');
  if (has_bare_cr_line_ends(text)) {
    std::ranges::replace(text, '\r', '\n');
  }
  return text;
}

constexpr std::size_t largest_examined = 4 * default_read_limit;
constexpr std::string_view patch_the_target = "run gpubuild patch on the folder that the link leads to";

}  // namespace

Finding skipped_file(const std::string& path, std::string_view why, std::string_view fix) {
  return {.id = "source-file-skipped",
          .severity = Severity::Warning,
          .message = fmt::format("this was not patched: {}", why),
          .fix = fmt::format("{}{}leave it out with --exclude if the build does not use it", fix,
                             fix.empty() ? "" : ", or "),
          .file = path};
}

Tree::Tree(std::string folder, const Strings& exclude, const PatchTarget& target, const Keywords& keywords)
    : folder_(std::move(folder)), target_(target), keywords_(keywords) {
  list(exclude);
  scan();
  for (const TreeFile& file : files_) {
    by_name_.emplace(file_name(file.path), &file);
  }
}

// What a link to a folder adds to the project. It may lead to a data set, so the walk is bounded.
Strings Tree::files_behind_links(Listing& listing, const Strings& exclude) {
  constexpr std::size_t most_files = 20000;
  std::set<std::string> seen;
  const auto note_folders = [&](const std::string& top, const Listing& walked) {
    for (const std::string& folder : walked.folders) {
      seen.insert(absolute_path(join_path(top, folder)));
    }
  };
  if (!listing.linked_folders.empty()) {
    note_folders(folder_, listing);
  }
  Strings files;
  for (std::deque pending(listing.linked_folders.begin(), listing.linked_folders.end()); !pending.empty();
       pending.pop_front()) {
    const std::string& link = pending.front();
    const std::string target = real_path(join_path(folder_, link));
    if (seen.contains(target) || is_within(folder_, target) || is_excluded(link, exclude) ||
        is_setuptools_output(link) || is_setuptools_output(target + "/") || is_environment(target)) {
      continue;
    }
    const Listing behind = list_some(target, Walk::Visible, most_files);
    note_folders(target, behind);
    const auto add = [&](const Strings& paths, auto& list) {
      for (const std::string& path : paths) {
        list.push_back(link + path);
      }
    };
    add(behind.unreadable_folders, listing.unreadable_folders);
    if (behind.is_whole) {
      add(behind.files, files);
      add(behind.linked_folders, pending);
      continue;
    }
    Finding& finding = findings_.emplace_back(
        skipped_file(link, "it is a link to a folder with too many files to look through", patch_the_target));
    if (std::ranges::none_of(behind.files, [](const std::string& path) {
          return language_of_file(file_name(path)).has_value();
        })) {
      finding.severity = Severity::Note;
    }
  }
  return files;
}

void Tree::list(const Strings& exclude) {
  Listing listing = list_project(folder_);
  const std::size_t own_files = listing.files.size();
  append(listing.files, files_behind_links(listing, exclude));
  const std::set<std::string> foreign = foreign_folders(listing.files);
  const auto is_foreign = [&](const std::string& path) {
    return is_setuptools_output(path) ||
           std::ranges::any_of(foreign, [&](const std::string& folder) { return path.starts_with(folder); });
  };
  for (std::size_t i = 0; i < listing.files.size(); ++i) {
    const std::string& path = listing.files[i];
    const std::string name = file_name(path);
    // macOS leaves a binary ._NAME beside each file.
    if (const auto language = language_of_file(name);
        language && !name.starts_with("._") && !is_foreign(path)) {
      TreeFile& file = files_.emplace_back(path, *language, is_excluded(path, exclude));
      if (i >= own_files) {
        file.obstacle = "it lies behind a link to a folder that is not the project's own";
        file.remedy = patch_the_target;
      }
    }
  }
  for (const std::string& folder : listing.unreadable_folders) {
    if (!is_excluded(folder, exclude) && !is_foreign(folder)) {
      findings_.push_back(skipped_file(folder, "the folder cannot be read", "make it readable"));
    }
  }
  std::ranges::sort(files_, {}, &TreeFile::path);
}

void Tree::examine(TreeFile& file) const {
  std::string text = read_file(join_path(folder_, file.path), largest_examined);
  const bool is_wide = text.contains('\0');
  file.is_converted = is_wide || has_bare_cr_line_ends(text);
  if (text.size() > default_read_limit) {
    file.obstacle = "it is larger than 64 MiB";
    file.remedy = "move its data to a file of its own";
  } else if (file.is_converted) {
    file.obstacle = is_wide ? "it is UTF-16 or binary, not text that a compiler on every system reads"
                            : "its lines end in a bare CR";
    file.remedy = "save it as UTF-8, with LF or CRLF";
  }
  if (file.is_converted) {
    text = converted_text(join_path(folder_, file.path));
  }
  const std::vector<Encoding> encodings = possible_encodings(text, file.language);
  const TreeFile unread = file;
  for (const Encoding encoding : encodings | std::views::drop(1)) {
    TreeFile& other = file.in_other_encodings.emplace_back(unread);
    other.encoding = encoding;
    other.keywords = keywords_in(with_halves_masked(text, encoding), file.language);
  }
  file.encoding = encodings.front();
  file.keywords = keywords_in(with_halves_masked(std::move(text), file.encoding), file.language);
}

void Tree::scan() {
  std::vector<std::string> problems(files_.size());
  parallel_for(files_.size(), usable_cores(), [&](std::size_t index) {
    try {
      examine(files_[index]);
    } catch (const Error& error) {
      problems[index] = error.what();
    }
  });
  std::vector<TreeFile> readable;
  for (auto [file, problem] : std::views::zip(files_, problems)) {
    if (problem.empty()) {
      readable.push_back(std::move(file));
    } else if (!file.is_excluded) {
      findings_.push_back(skipped_file(file.path, problem));
    }
  }
  files_ = std::move(readable);
}

bool Tree::has_file(const std::string& relative) const {
  return kind_of(join_path(folder_, relative)) != FileKind::Missing;
}

bool Tree::has_header(std::string_view name) const {
  const auto [first, last] = by_name_.equal_range(file_name(name));
  return std::any_of(first, last, [&](const auto& named) {
    return ("/" + named.second->path).ends_with("/" + std::string(name));
  });
}

Tree::Link Tree::link_of(const TreeFile& file) const {
  const std::string path = join_path(folder_, file.path);
  if (!is_link(path)) {
    return Link::None;
  }
  // A file that is not among the sources is not patched under its own name, wherever it lies.
  const std::string target = real_path(path);
  const auto [first, last] = by_name_.equal_range(file_name(target));
  const bool is_listed = std::any_of(first, last, [&](const auto& named) {
    return same_path(join_path(folder_, named.second->path), target);
  });
  return is_listed ? Link::Inside : Link::Outside;
}

std::string Tree::read(const TreeFile& file) const {
  const std::string path = join_path(folder_, file.path);
  return with_halves_masked(file.is_converted ? converted_text(path) : read_file(path, largest_examined),
                            file.encoding);
}

Tree::Memo& Tree::memo_for(const void* key, const void* second_key) const {
  const std::scoped_lock lock(mutex_);
  return memos_[{key, second_key}];
}

bool Tree::file_has(const TreeFile& file, const Search& search) const {
  return file.language == search.pattern.language() && Keywords::is_met(search.requirement, file.keywords) &&
         remembered<bool>(&file, &search, [&] { return !search.pattern.find_all(load(file)).empty(); });
}

bool Tree::any_file_has(const Search& search) const {
  return remembered<bool>(this, &search, [&] {
    return std::ranges::any_of(files_, [&](const TreeFile& file) { return file_has(file, search); });
  });
}

bool Tree::folder_has(const TreeFile& script, const Search& search) const {
  return remembered<bool>(&search, &script, [&] {
    for (std::string folder = script.path;;) {
      folder.resize(folder.rfind('/', folder.size() - 2) + 1);
      auto sources =
          std::ranges::subrange(std::ranges::lower_bound(files_, folder, {}, &TreeFile::path), files_.end()) |
          std::views::take_while([&](const TreeFile& file) { return file.path.starts_with(folder); }) |
          std::views::filter([](const TreeFile& file) { return file.language == Language::Cpp; });
      if (folder.empty() || sources.begin() != sources.end()) {
        return std::ranges::any_of(sources, [&](const TreeFile& file) { return file_has(file, search); });
      }
    }
  });
}

bool Tree::sees_declaration(const TreeFile& file, const Source& source, std::string_view name) const {
  const auto names_in_header = [&](const TreeFile& header) {
    Names names;
    const Source text = load(header);
    for (int i = 0; i < text.size(); ++i) {
      if (text.is_word(i) && declares_name(text, i) && function_body(text, i) < 0) {
        names.emplace(text[i]);
      }
    }
    return names;
  };
  const auto& from_build = remembered<Names>(&by_name_, nullptr, [&] {
    Names names;
    for (const TreeFile& script : files_) {
      if (script.language == Language::CMake || is_build_script(script)) {
        add_definitions(load(script), names);
      }
    }
    return names;
  });
  bool found = from_build.contains(name) ||
               std::ranges::any_of(source.places_of(name), [&](int i) { return declares_name(source, i); });
  visit_headers(file, source, [&](const std::string&, const TreeFile* header) {
    found = found || (header != nullptr && header != &file && remembered<Names>(header, this, [&] {
                                                                return names_in_header(*header);
                                                              }).contains(name));
    return !found;
  });
  return found;
}

Tree::Includes Tree::direct_includes(const TreeFile& file, const Source& source) const {
  Includes found;
  for (int i = 0; i < source.size(); ++i) {
    if (source.token(i).place != TokenPlace::Directive || !source.reads(i, {"#", "include"})) {
      continue;
    }
    // Of several files with that ending, those nearest to the includer.
    const std::string_view name = without_dots(source.content(i + 2));
    std::vector<const TreeFile*> nearest_files;
    std::size_t longest = 0;
    for (auto [at, end] = by_name_.equal_range(file_name(name)); at != end; ++at) {
      const std::string& path = at->second->path;
      const std::string_view common(path.begin(), std::ranges::mismatch(path, file.path).in1);
      const std::size_t shared = common.rfind('/') + 1;
      if (ends_with_path(path, name) && shared >= longest) {
        nearest_files.resize(shared > longest ? 0 : nearest_files.size());
        nearest_files.push_back(at->second);
        longest = shared;
      }
    }
    nearest_files.resize(std::max<std::size_t>(nearest_files.size(), 1));
    for (const TreeFile* header : nearest_files) {
      found.emplace_back(name, header);
    }
  }
  return found;
}

const Tree::Includes& Tree::includes_of(const TreeFile& header) const {
  return remembered<Includes>(&header, nullptr, [&] { return direct_includes(header, load(header)); });
}

void Tree::visit_headers(const TreeFile& file, const Source& source,
                         const std::function<bool(const std::string&, const TreeFile*)>& visit) const {
  const Includes direct = direct_includes(file, source);
  std::set<const TreeFile*> seen = {&file, nullptr};
  std::vector<const TreeFile*> queue = {&file};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const auto& [name, header] : next == 0 ? direct : includes_of(*queue[next])) {
      if (!visit(name, header)) {
        return;
      }
      if (seen.insert(header).second) {
        queue.push_back(header);
      }
    }
  }
}

bool Tree::is_surely_built(const TreeFile& file) const {
  if (!remembered<bool>(this, nullptr, [&] { return std::ranges::any_of(files_, is_build_script); })) {
    return true;
  }
  // Only the scripts at the top are sure to run.
  const auto& built = remembered<Names>(&files_, &by_name_, [&] {
    Names names;
    for (const TreeFile& script : files_) {
      if (!script.path.contains("/") && is_build_script(script) &&
          (script.path == "setup.py" || !has_file("setup.py"))) {
        names.insert(script.path);
        const Source source = load(script);
        for (int i = 0; i < source.size(); ++i) {
          if (source.branch_at(i).certain && source.is_live(i) &&
              language_of_file(source.content(i)) == Language::Cpp) {
            names.emplace(source.content(i).substr(source.content(i).starts_with("./") ? 2 : 0));
          }
        }
      }
    }
    return names;
  });
  return built.contains(file.path) && !file_name(file.path).contains(".h") && !file.path.ends_with(".cuh");
}

}  // namespace gpubuild::patch
