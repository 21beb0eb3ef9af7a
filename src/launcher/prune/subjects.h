#pragma once

#include <cstdint>
#include <vector>

#include "launcher/prune/shapes.h"

namespace gpubuild::prune {

// A class or a namespace without which a declaration cannot matter: where it stands, or what it is
// specialized or overloaded for.
struct Subject {
  enum class Place : std::uint8_t { Namespace, Qualifier, Argument, Parameter, ConvertedOperand };

  NameId name = 0;
  Place place = Place::Qualifier;
  Roles roles;
};

// Code can involve the subject only if it has one of these mentions. None are returned where it might
// without, as when the name is also an alias's. Where something `converts_to_any` class, so might a
// parameter.
std::vector<Mention> ways_to(const Subject& subject, const Names& names, bool converts_to_any);

// Collects those of one declaration, which ends at `end`.
class Subjects {
 public:
  Subjects(const Preprocessed& code, int end, bool is_in_class, const Names& names)
      : code_(code), end_(end), is_in_class_(is_in_class), names_(names) {}

  void note_template_header(int open, int end);
  void add_from_name(const QualifiedName& name);
  void add_from_parameters(int open);
  // An operator that assigns may take braces, as a function does.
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

}  // namespace gpubuild::prune
