#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "model/toolchain.h"
#include "platform/cache.h"
#include "platform/process.h"
#include "platform/writing.h"
#include "smoke/suite.h"

namespace gpubuild::smoke {

// nvcc puts its paths into shell commands, inside double quotes, and on Windows through the ANSI code page.
bool suits_nvcc(std::string_view folder, Os os);
// The entries of the list that the GPUs would load. If there are none, as with no GPU, the newest entry.
Archs archs_for(const Archs& list, const std::vector<Gpu>& gpus);
// The options that every call of nvcc gets.
Strings common_nvcc_flags(const Toolchain& toolchain, const Variables& environment);

// One source file and its own options.
struct Unit {
  std::string file;
  Strings flags;
};

// An object file or a program.
struct Artifact {
  std::string path;  // empty if it could not be built
  bool cached = false;
  Strings inputs;  // the files outside the sources that it was made from
  ProcessResult failure;

  bool ok() const { return !path.empty(); }
};

// Compiles and links in a folder of its own, through the cache. Its methods may be called from several
// threads, for different outputs.
class Builder {
 public:
  Builder(const Toolchain& toolchain, Variables environment, const Cache& cache, const Sources& sources);

  Artifact compile(const Unit& unit);
  // The program that link() made of the same units earlier, if nothing has changed since.
  Artifact cached_program(const std::string& name, const std::vector<Unit>& units, const Strings& flags);
  // `objects` are what compile() made of the units.
  Artifact link(const std::string& name, const std::vector<Unit>& units, const Strings& flags,
                const std::vector<Artifact>& objects);

 private:
  Strings key_of(const std::vector<Unit>& units, const Strings& link_flags) const;
  Artifact restore(const Strings& key, const std::string& output);
  Artifact produce(const Strings& key, const std::string& output, const Strings& arguments, Strings inputs);

  const Toolchain& toolchain_;
  Variables environment_;
  const Cache& cache_;
  const Sources& sources_;
  TempFolder folder_;
  Strings tool_files_;
  std::string headers_;  // the text of every source that is not compiled by itself
  std::once_flag sources_written_;
};

}  // namespace gpubuild::smoke
