#pragma once

#include <string_view>
#include <vector>

#include "syntax/source.h"

// What can be told of a program's structure from its tokens.
namespace gpubuild {

// Whether the name follows `x.`, `x->` or `x::`.
bool is_qualified(const Source& source, int name);
// Where the operand that ends before `end` starts, as in `a.b(c)[d]`; `end` if there is none.
int operand_start(const Source& source, int end);
// The '<' that a '>' closes, or -1.
int template_start(const Source& source, int close);
// The '>' that closes a '<', or -1.
int template_end(const Source& source, int open);

// The previous token that is no part of a directive; within a macro, the previous token.
int previous_code(const Source& source, int index);
bool starts_statement(const Source& source, int index);
int statement_start(const Source& source, int index);

// Whether the token is evaluated by an #if or #elif, and not merely tested with `defined`.
bool is_condition_value(const Source& source, int index);

// The '{' of the outermost function that holds the token, or -1.
int function_body(const Source& source, int index);
// Whether that function is marked __device__ or __global__.
bool is_device_code(const Source& source, int index);
// Whether the token is a `long` that is no part of `long long`, `unsigned long` or `long double`.
bool is_plain_long(const Source& source, int index);
// Outside every function, class and macro; perhaps in a namespace.
bool is_at_namespace_scope(const Source& source, int index);
// The rest of the block that the name is declared in.
Span scope_after(const Source& source, int name);
// The places in the span where the name stands unqualified.
std::vector<int> uses_of(const Source& source, std::string_view name, Span span);

// Whether Python code is directly under a `try` with a fallback for missing names, under an `except`, or
// under a test of versions or attributes.
bool is_guarded(const Source& source, int index);

// Whether the C++ word is the name in a #define, or in the declaration of a function or variable.
bool declares_name(const Source& source, int index);
// Whether Python code binds the name other than by importing it.
bool is_rebound(const Source& source, std::string_view name);

}  // namespace gpubuild
