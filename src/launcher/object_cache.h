#pragma once

#include <optional>
#include <string>

#include "base/variables.h"
#include "launcher/invocation.h"
#include "platform/cache.h"
#include "platform/files.h"

namespace gpubuild {

struct CompiledObject {
  std::string bytes;
  std::string messages;  // the compiler's
  Strings files;         // the source, then its headers
};

// The cache's entry for one compile. The project's files count by content, so that a fresh checkout finds it.
class ObjectCache {
 public:
  // `plan_folder` is the one that the plan's intermediate files are in.
  ObjectCache(Cache cache, std::string project, const Invocation& invocation, const CompilePlan& plan,
              const std::string& plan_folder, const Variables& environment);

  std::optional<CompiledObject> load() const;
  // Unless a file changed meanwhile, or the object depends on more than they hold.
  void store(const CompiledObject& object) const;

 private:
  bool is_in_project(const std::string& file) const;
  std::string fingerprint(const Strings& files, const Strings& probed) const;

  Cache cache_;
  std::string project_;
  Strings key_;
  Strings folders_;  // searched for headers
  FileTime start_ = file_time_now();
};

}  // namespace gpubuild
