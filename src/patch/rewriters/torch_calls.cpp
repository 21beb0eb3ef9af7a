#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/declarations.h"

namespace gpubuild::patch {

void unwrap_dispatch_variable(Job& job) {
  const Source& source = job.source;
  const Declarations declarations(source);
  for (const Match& match : job.matches) {
    for (const Span argument : source.arguments(match.span.last - 1)) {
      const Declaration* variable = argument.size() == 1 ? declarations.find(argument.first) : nullptr;
      if (variable != nullptr && (declarations.type_has(*variable, {"DeprecatedTypeProperties"}) ||
                                  (declarations.type_has(*variable, {"auto"}) &&
                                   source.reads(variable->value.last - 4, {".", "type", "(", ")"})))) {
        job.editor.insert_after(argument.first, ".scalarType()");
      }
    }
  }
}

void unify_integer_types(Job& job) {
  const Source& source = job.source;
  const Declarations declarations(source);
  const auto type_of = [&](Span argument) {
    const IntegerType type = declarations.integer_type(argument);
    return type == IntegerType::Long && job.tree.target().os == Os::Linux ? IntegerType::Int64 : type;
  };
  for (const Match& match : job.matches) {
    const std::vector<Span> arguments = source.arguments(match.span.last - 1);
    if (arguments.size() != 2) {
      continue;
    }
    const IntegerType first = type_of(arguments[0]);
    const IntegerType second = type_of(arguments[1]);
    // What was written with `long` on Linux had 64 bits on both sides, whatever the other side is called.
    const bool one_is_long = (first == IntegerType::Long) != (second == IntegerType::Long);
    if (one_is_long || (first != second && first != IntegerType::Unknown && second != IntegerType::Unknown)) {
      job.editor.insert_before(match.span.last - 1, "<int64_t>");
      job.support(match.span.first);
    }
  }
}

}  // namespace gpubuild::patch
