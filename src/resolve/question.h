#pragma once

#include <string>
#include <vector>

#include "model/compatibility.h"
#include "resolve/resolve.h"

namespace gpubuild {

// Everything that a candidate is judged against.
struct Question {
  const Inventory& inventory;
  const Project& project;
  const Pins& pins;
  const Torch* torch;  // null unless it is a CUDA build that the set must work with
};

// Why a candidate cannot work.
struct Conflict {
  FindingId id;
  Part change = Part::Other;
  std::string reason;
  std::string evidence;
  std::string other_fix;  // a way out besides installing another toolkit or compiler
};

using Conflicts = std::vector<Conflict>;

}  // namespace gpubuild
