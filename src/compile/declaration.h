#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/mentions.h"
#include "compile/names.h"
#include "compile/preprocessed.h"

namespace gpubuild {

// A type without which a declaration cannot matter: a member's class, or what a specialization or an operator
// is for. It counts only if the name turns out to be nothing but a type's.
struct Subject {
  enum class Place : std::uint8_t { Qualifier, Argument, Parameter, ConvertedParameter, Namespace };

  NameId name = 0;
  Place place = Place::Qualifier;
  Roles roles;
};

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
  std::optional<Condition> condition;  // none if it is always needed
  bool is_template = false;
  bool runs_at_start_up = false;  // a static member that makes its class needed
  std::string operator_symbol;    // of an operator that is no member
  bool hides = false;             // a function in a namespace that has subjects
  int function_name = -1;
  int function_body = -1;  // its '{', if only a call can tell what it holds
  bool is_enumeration = false;
  int class_name = -1;
  int class_body = -1;  // its '{'
};

// Past the declaration that starts at `begin`.
int declaration_end(const Preprocessed& code, int begin, int limit);
// Also notes in `names` what it declares. What is not understood is always needed.
DeclarationFacts read_declaration(const Preprocessed& code, int begin, int end, const Surroundings& around,
                                  Names& names);

}  // namespace gpubuild
