#pragma once

#include <optional>
#include <string>

#include "base/variables.h"
#include "launcher/invocation.h"
#include "platform/cache.h"

namespace gpubuild {

struct CompiledObject {
  std::string bytes;
  std::string messages;  // the compiler's, after preprocessing
};

// The cache's entry for one compile. Its key is the very text that is compiled, so it does not matter which
// headers were read or looked for, through which links, or when they changed.
class ObjectCache {
 public:
  // `texts` are what the plan's preprocessors wrote, in `plan_folder`.
  ObjectCache(Cache cache, const Invocation& invocation, const CompilePlan& plan,
              const std::string& plan_folder, const Strings& texts, const Variables& environment);

  std::optional<CompiledObject> load() const;
  void store(const CompiledObject& object) const;

 private:
  Cache cache_;
  Strings key_;  // empty if the object depends on more than the texts
};

}  // namespace gpubuild
