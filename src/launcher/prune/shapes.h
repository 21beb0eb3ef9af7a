#pragma once

#include <string_view>
#include <vector>

#include "launcher/prune/preprocessed.h"

// Where the parts of a declaration start and end.
namespace gpubuild::prune {

// A name such as `a::b<c>::d<e>`.
struct QualifiedName {
  std::vector<int> qualifiers;
  int last = -1;       // -1 if it ends in an operator, or is no name
  int arguments = -1;  // the '<' after `last`
  int end = -1;        // -1 if its angle brackets are not understood
};

QualifiedName read_name(const Preprocessed& code, int at, int limit);
bool is_class_key(std::string_view token);
// From its key to past its name.
QualifiedName read_class_name(const Preprocessed& code, int key, int limit);
// The '{' of the class or enumeration that is defined at `key`; -1 if it is only named there.
int class_body(const Preprocessed& code, int key, int limit);
// The comma after a parameter, an argument or a declarator, or else `limit`; -1 if that is not understood.
int element_end(const Preprocessed& code, int at, int limit);
// Past the declaration that starts at `begin`.
int declaration_end(const Preprocessed& code, int begin, int limit);

// Those of a function's declaration, or -1.
struct OwnTokens {
  int name = -1;        // unless it refers to an earlier declaration
  int parameters = -1;  // the '('
};

// Adds what the words of one declaration may refer to. Its own name, its parameters and its local variables
// refer to nothing.
void add_mentions(const Preprocessed& code, int begin, int end, const OwnTokens& own, const Names& names,
                  std::vector<Mention>& mentions);

struct Roles {
  bool member = true;
  bool free = true;
};

// What the tokens before a word allow it to be.
Roles roles_of(const Preprocessed& code, int at, const Names& names);

}  // namespace gpubuild::prune
