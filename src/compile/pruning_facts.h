#pragma once

#include "base/text.h"

namespace gpubuild {

// profiles/pruning.json.
struct PruningFacts {
  Strings libraries;            // parts of the paths of headers whose unused code does nothing
  Strings seldom_used;          // likewise, of those that nearly every file includes and few call
  Strings seldom_used_entries;  // the names through which a project does call them
  Strings implied_names;        // what the compiler looks up although no source spells it
  Strings emitting_attributes;  // these put a declaration into the object file, used or not
  Strings standing_pragmas;     // in force until further notice, wherever they stand
  Strings attached_pragmas;     // meant for the next declaration or statement alone

  Strings plain_flags;  // starts of those that read or write other files, or keep unused code
};

const PruningFacts& pruning_facts();

}  // namespace gpubuild
