#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"

namespace gpubuild {

using Hashes = std::map<std::string, std::string>;  // of contents, by path

std::string hash_of_file(const std::string& path);

// What a build of a project could read, as it is now: C, C++ and CUDA files, build scripts, and the text
// files that those name. A path is relative to the project, or absolute for a file outside it that a script
// or an #include leads to. It errs towards too many.
class Inputs {
 public:
  // `options` are the values that the scripts are given.
  Inputs(const std::string& project, std::string_view options);

  const Hashes& hashes() const { return hashes_; }
  // Whether it is compiled by itself, and no other file includes it.
  bool is_source(const std::string& file) const;
  bool is_included(const std::string& file) const;
  // Whether it has a file of that name, which no script only tries the compiler on.
  bool must_compile(const std::string& name) const {
    return by_name_.contains(name) && !probed_words_.contains(name);
  }
  bool is_word_of_scripts(const std::string& word) const { return script_words_.contains(word); }
  // The folders beside the project that its scripts name.
  const Strings& neighbours() const { return neighbours_; }
  // Those of the variables that the scripts name or that compilers read, as text.
  std::string bearing_variables(const Variables& environment) const;
  // The sources that a library or program names in its symbols, and the headers that those include. A name
  // that could mean several files is left out.
  std::set<std::string> sources_of(std::string_view binary) const;

 private:
  void read(const std::string& file);
  void read_script(const std::string& file, std::string_view text);
  void note_outside(const std::string& path);
  void follow_outside();
  std::optional<std::string> only_file_at(const std::string& path, const std::string& includer) const;

  std::string project_;
  Strings neighbours_;
  Strings outside_folders_;
  Strings unread_;                   // outside files
  std::set<std::string> looked_up_;  // paths that may be relative to an outside folder
  Hashes hashes_;
  std::map<std::string, Strings, std::less<>> by_name_;
  std::map<std::string, Strings> includes_;  // the paths in each file's #include lines
  std::set<std::string, std::less<>> included_names_;
  std::set<std::string, std::less<>> script_words_;
  std::set<std::string, std::less<>> probed_words_;
};

}  // namespace gpubuild
