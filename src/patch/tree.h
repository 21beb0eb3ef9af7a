#pragma once

#include <any>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "model/finding.h"
#include "patch/keywords.h"
#include "patch/rules.h"
#include "project/folder.h"
#include "syntax/encodings.h"
#include "syntax/source.h"

namespace gpubuild::patch {

struct TreeFile {
  std::string path;  // relative, with '/'
  Language language;
  bool is_excluded = false;  // it is only looked at, for the sake of other files
  Keywords::Found keywords;
  // Why it cannot be edited, and what to do. The rules still run on it, to show whether that matters.
  std::string_view obstacle;
  std::string_view remedy;
  bool is_converted = false;  // what is read is not its bytes
  Encoding encoding = Encoding::Plain;
  std::vector<TreeFile> in_other_encodings;  // where it does not say which one it has
};

// A project's source files as they are on disk. It holds no text, so memory does not grow with the tree.
// Every method may be called from several threads.
class Tree {
 public:
  Tree(std::string folder, const Strings& exclude, const PatchTarget& target, const Keywords& keywords);

  const std::string& folder() const { return folder_; }
  const std::vector<TreeFile>& files() const { return files_; }
  // The files and folders that could not be read.
  const Findings& findings() const { return findings_; }
  const PatchTarget& target() const { return target_; }
  // Whether an #include of this name could find one of the project's files.
  bool has_header(std::string_view name) const;
  bool has_file(const std::string& relative) const;

  enum class Link { None, Inside, Outside };
  Link link_of(const TreeFile& file) const;

  std::string read(const TreeFile& file) const;
  Source load(const TreeFile& file) const { return {read(file), file.language, target_}; }
  Keywords::Found keywords_in(std::string_view text, Language language) const {
    return keywords_.scan(text, language);
  }

  bool any_file_has(const Search& search) const;
  // Goes through what the source includes, directly or through the project's files, nearest first, until
  // `visit` returns false. It is given each name as written, and the project's file or null. A name is
  // matched by its ending, since include folders are not known.
  void visit_headers(const TreeFile& file, const Source& source,
                     const std::function<bool(const std::string&, const TreeFile*)>& visit) const;
  // In the script's folder, or in the nearest one above it that has C++ sources.
  bool folder_has(const TreeFile& script, const Search& search) const;
  // Whether the source, a project header that it includes, or a build script declares or defines the name.
  bool sees_declaration(const TreeFile& file, const Source& source, std::string_view name) const;
  bool file_has(const TreeFile& file, const Search& search) const;
  // Whether the build runs or compiles the file whatever its options, as far as the scripts show.
  bool is_surely_built(const TreeFile& file) const;

  // What `compute` gives, which is called once for each key.
  template <typename T>
  const T& remembered(const void* key, const void* second_key, const std::function<T()>& compute) const {
    Memo& memo = memo_for(key, second_key);
    std::call_once(memo.once, [&] { memo.value = compute(); });
    return std::any_cast<const T&>(memo.value);
  }

 private:
  struct Memo {
    std::once_flag once;
    std::any value;
  };

  void list(const Strings& exclude);
  Strings files_behind_links(Listing& listing, const Strings& exclude);
  void examine(TreeFile& file) const;
  void scan();
  using Includes = std::vector<std::pair<std::string, const TreeFile*>>;
  Includes direct_includes(const TreeFile& file, const Source& source) const;
  const Includes& includes_of(const TreeFile& header) const;
  Memo& memo_for(const void* key, const void* second_key) const;

  std::string folder_;
  const PatchTarget& target_;
  const Keywords& keywords_;
  std::vector<TreeFile> files_;
  std::multimap<std::string, const TreeFile*, std::less<>> by_name_;
  Findings findings_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const void*, const void*>, Memo> memos_;
};

Finding skipped_file(const std::string& path, std::string_view why, std::string_view fix = "");

}  // namespace gpubuild::patch
