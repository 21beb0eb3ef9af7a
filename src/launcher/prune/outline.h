#pragma once

#include <string_view>
#include <vector>

#include "launcher/prune/declaration.h"

namespace gpubuild::prune {

// One declaration. The numbers are tokens', or -1.
struct OutlineEntry {
  int begin = 0;
  int end = 0;
  std::optional<Condition> condition;  // none if it is always needed
  OwnTokens own;
  int class_body = -1;  // its '{'
  bool is_enumeration = false;
  int seldom_used_body = -1;  // its '{'
  std::string stand_in;  // takes the place of the first with this text that goes while its name is in use
  int parent = -1;       // the entry of its class
  int members_end = 0;   // its members, and theirs, are the entries from the next up to this one
};

// A preprocessed text as its declarations, in order. Only a known library's have a condition or members.
struct Outline {
  Preprocessed code;
  std::vector<OutlineEntry> entries;
  std::vector<Mention> in_use;  // what is always needed: its namespaces, and the libraries' variables
  std::vector<NameId> instantiated_classes;
  bool converts_to_any = false;    // code outside the libraries has a conversion operator that is a template
  bool calls_seldom_used = false;  // that code looks as if it calls those parts
};

// Throws Error for a text whose structure cannot be told.
Outline outline_of(std::string_view text, const IsLibrary& is_library, Names& names);
// What it refers to, outside its members and a seldom used body.
std::vector<Mention> mentions_in(const OutlineEntry& entry, const Preprocessed& code, const Names& names);

}  // namespace gpubuild::prune
