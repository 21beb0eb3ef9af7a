#pragma once

#include <string>

// A copy of a project's journal among the user's own files, where the project's clean step does not reach.
namespace gpubuild::patch {

bool has_spare_journal(const std::string& project);
// Makes the copy equal to the journal, or removes it if there is none. It never fails: the journal itself is
// whole without it.
void update_spare_journal(const std::string& project);
void restore_from_spare_journal(const std::string& project);

}  // namespace gpubuild::patch
