#pragma once

#include <map>
#include <string_view>

#include "patch/rules.h"

// The C++ that a rule can name. docs/writing-rules.md says what each one does.
namespace gpubuild {

const std::map<std::string_view, Rewriter>& rewriters();
const std::map<std::string_view, MatchFilter>& match_filters();

void move_python_names(Job& job);
void unify_integer_types(Job& job);
void unwrap_dispatch_variable(Job& job);

}  // namespace gpubuild
