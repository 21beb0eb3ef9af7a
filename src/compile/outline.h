#pragma once

#include <string_view>
#include <vector>

#include "compile/declaration.h"

namespace gpubuild {

struct OutlineEntry {
  Stretch text;
  Condition condition;
  int parent = -1;                     // the class that it is a member of
  int members_end = 0;                 // its members, and theirs, are the entries from the next to this one
  std::vector<Mention> mentions;       // outside its members
  Stretch seldom_used_body;            // within the braces; empty for any other declaration
  std::vector<Mention> body_mentions;  // of that
  std::string stand_in;                // takes its place if it goes
};

// A preprocessed text as its declarations, in order. Only a known library's have a condition or members.
struct Outline {
  std::vector<OutlineEntry> entries;
  std::vector<Stretch> standing_directives;
  std::vector<NameId> names_in_pragmas;
  bool tests_expressions = false;  // code outside the libraries may ask whether an operator exists
  bool calls_seldom_used = false;  // that code looks as if it does
};

// Throws Error for a text whose structure cannot be told.
Outline outline_of(std::string_view text, Names& names);

}  // namespace gpubuild
