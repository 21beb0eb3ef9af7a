#pragma once

#include <cstdint>
#include <vector>

#include "compile/mentions.h"
#include "compile/shapes.h"

namespace gpubuild {

// A class or a namespace without which a declaration cannot matter: where it stands, or what it is
// specialized or overloaded for.
struct Subject {
  enum class Place : std::uint8_t { Namespace, Qualifier, Argument, Parameter, ConvertedOperand };

  NameId name = 0;
  Place place = Place::Qualifier;
  Roles roles;
};

// The mentions, of which code that has to do with the subject needs one; none if that is not certain, as when
// the name is also an alias's. Unless `expressions_are_tested`, no operand is taken to convert to a class
// that is never named: if one does, it has no operator, and the compile fails.
std::vector<Mention> ways_to(const Subject& subject, const Names& names, bool expressions_are_tested);

// Collects those of one declaration, which ends at `end`.
class Subjects {
 public:
  Subjects(const Preprocessed& code, int end, bool is_in_class, const Names& names)
      : code_(code), end_(end), is_in_class_(is_in_class), names_(names) {}

  void note_template_header(int open, int end);
  void add_from_name(const QualifiedName& name);
  void add_from_parameters(int open);
  void add_from_operands(int open);
  void add_every_type(int begin);

  const std::vector<Subject>& all() const { return all_; }

 private:
  void add_among(int at, int limit, Subject::Place place, bool is_nested = false);
  void add(int at, Subject::Place place);
  bool is_template_parameter(int at) const;

  const Preprocessed& code_;
  int end_;
  bool is_in_class_;
  const Names& names_;
  std::vector<NameId> template_parameters_;
  std::vector<Subject> all_;
};

}  // namespace gpubuild
