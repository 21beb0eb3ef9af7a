#pragma once

#include <string>
#include <vector>

#include "project/needs.h"

namespace gpubuild {

struct Diagnosis;

struct ChecklistItem {
  std::string name;
  bool done = false;
  std::string step;  // that gets it done
};

// A profile's prerequisites, in the order to get them; empty if it has none. Pure.
std::vector<ChecklistItem> checklist_for(const Profile& profile, const Diagnosis& diagnosis);

}  // namespace gpubuild
