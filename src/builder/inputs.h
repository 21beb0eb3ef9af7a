#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/variables.h"

namespace gpubuild {

using Hashes = std::map<std::string, std::string>;  // of contents, by path

std::string hash_of_file(const std::string& path);

// What a build of a project could read, as it is now: C, C++ and CUDA files, build scripts, and the text files
// that those name. Paths are relative to the project. It errs towards too many.
class Inputs {
 public:
  explicit Inputs(const std::string& project);

  const Hashes& hashes() const { return hashes_; }
  // Whether it is compiled by itself, and no other file includes it.
  bool is_source(const std::string& file) const;
  bool is_included(const std::string& file) const;
  bool has_file_named(const std::string& name) const { return by_name_.contains(name); }
  // Those of the variables that the scripts name or that compilers read, as text.
  std::string bearing_variables(const Variables& environment) const;
  // The sources that a library or program names in its symbols, and the headers that those include. A name
  // that several files share is left out.
  std::set<std::string> sources_of(std::string_view binary) const;

 private:
  void read(const std::string& file, std::string_view text);

  Hashes hashes_;
  std::map<std::string, Strings, std::less<>> by_name_;
  std::map<std::string, Strings> includes_;  // the names in each file's #include lines
  std::set<std::string, std::less<>> included_names_;
  std::set<std::string, std::less<>> script_words_;
};

}  // namespace gpubuild
