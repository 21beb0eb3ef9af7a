#pragma once

#include <vector>

#include "compile/names.h"
#include "compile/preprocessed.h"

namespace gpubuild {

// Adds what the words of one declaration may refer to. Its parameters and local variables refer to nothing,
// and nor does the token `own_name`.
void add_mentions(const Preprocessed& code, int begin, int end, int own_name, const Names& names,
                  std::vector<Mention>& mentions);

struct Roles {
  bool member = true;
  bool free = true;
};

// What the tokens before a word allow it to be.
Roles roles_of(const Preprocessed& code, int at, const Names& names);

}  // namespace gpubuild
