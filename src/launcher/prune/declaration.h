#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/prune/preprocessed.h"
#include "launcher/prune/subjects.h"

namespace gpubuild::prune {

// When a declaration is needed: once any of its names is mentioned, if it has any, and all of its subjects.
struct Condition {
  std::vector<Mention> names;
  std::vector<Subject> subjects;
};

// Where a declaration stands.
struct Surroundings {
  std::vector<NameId> namespaces;
  bool is_unnamed_namespace = false;
  bool is_class = false;
  bool is_template = false;
  int class_name = -1;  // its token
};

struct DeclarationFacts {
  std::optional<Condition> condition;       // none if it is always needed
  std::vector<Mention> standing_variables;  // those it declares in a namespace, if it is always needed
  bool is_template = false;
  bool keeps_its_class = false;  // a member that matters although nothing names the class
  std::string operator_symbol;   // of an operator that is no member
  bool hides = false;            // a function in a namespace that has subjects
  int function_name = -1;
  int parameters = -1;     // a function's '('
  int function_body = -1;  // its '{', if only a call can tell what it holds
  bool is_enumeration = false;
  int class_name = -1;
  int instantiated_class = -1;
  int class_body = -1;  // its '{'
};

// Also notes in `names` what it declares. What is not understood is always needed.
DeclarationFacts read_declaration(const Preprocessed& code, int begin, int end, const Surroundings& around,
                                  Names& names);

}  // namespace gpubuild::prune
