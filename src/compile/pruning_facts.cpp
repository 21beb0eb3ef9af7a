#include "compile/pruning_facts.h"

#include "base/embedded.h"
#include "base/json_fields.h"

namespace gpubuild {

static void fields(Fields& f, PruningFacts& facts) {
  f("libraries", facts.libraries);
  f("seldom_used", facts.seldom_used);
  f("seldom_used_entries", facts.seldom_used_entries);
  f("plain_flags", facts.plain_flags);
  f("implied_names", facts.implied_names);
  f("emitting_attributes", facts.emitting_attributes);
  f("standing_pragmas", facts.standing_pragmas);
  f("attached_pragmas", facts.attached_pragmas);
}

const PruningFacts& pruning_facts() {
  constexpr const char* path = "profiles/pruning.json";
  static const auto facts = Fields::read<PruningFacts>(embedded_file(path), path, Fields::Unknown::Refuse);
  return facts;
}

}  // namespace gpubuild
