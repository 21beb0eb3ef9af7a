#include <fmt/format.h>

#include <algorithm>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/branches.h"
#include "syntax/declarations.h"
#include "syntax/structure.h"

namespace gpubuild::patch {
namespace {

// The call that last filled the properties before the token, or -1.
int properties_query(const Source& source, std::string_view variable, int use) {
  const int body = function_body(source, use);
  for (int i = use; i > std::max(body, use - 5000) && body >= 0; --i) {
    if (source.reads(i, {"cudaGetDeviceProperties", "(", "&", variable, ","})) {
      return i;
    }
  }
  return -1;
}

bool is_written(const Source& source, int name) {
  return source.is_any(name + 1, {"=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", "++", "--"}) ||
         source.reads(name + 1, {">", ">="});
}

// The device's number is read again at the use, so it must be plain and unchanged since the query.
bool is_stable(const Source& source, Span device, int query, int use) {
  const int scope = source.parent(statement_start(source, query));
  if (device.size() != 1 || use > source.partner(scope)) {
    return false;
  }
  // In a loop, what follows the use also comes before it.
  int end = use;
  while (source.parent(end) > scope) {
    end = source.parent(end);
  }
  const bool may_repeat = source.is_any(statement_start(source, end), {"for", "while", "do", "if", "else"});
  while (may_repeat && end < source.partner(scope) && source[end] != ";" && source[end - 1] != "}") {
    end = source.next(end);
  }
  return std::ranges::none_of(uses_of(source, source[device], {device.last, std::max(use, end)}), [&](int i) {
    // A function of the project's may take it by reference.
    const std::string_view callee = source[source.parent(i) - 1];
    const bool is_handed_over = source.is_any(i - 1, {"(", ","}) && source.is_any(i + 1, {")", ","}) &&
                                !callee.starts_with("cu") && !callee.contains("printf") &&
                                callee != "device_attribute";
    const bool is_declared_again = source.is_word(i - 1) && !source.is_any(i - 1, {"return", "else"});
    return source.is_word(i) && (is_handed_over || is_declared_again || is_written(source, i) ||
                                 source.is_any(i - 1, {"&", "++", "--"}));
  });
}

// Whether the query is sure to have run in this call, on variables that no other function can reach.
bool is_self_contained(const Source& source, const Declarations& declarations, int query) {
  const auto is_local = [&](int name) {
    const Declaration* variable = declarations.find(name);
    return variable != nullptr && !declarations.type_has(*variable, {"static", "extern"}) &&
           (variable->is_parameter || function_body(source, variable->name) >= 0);
  };
  const int first = statement_start(source, query);
  const bool is_tested = source[first] == "if" && query < source.partner(first + 1);
  const bool is_conditional = source.is_any(first, {"if", "else", "for", "while"}) && !is_tested;
  const int device = query + 5;
  return !is_conditional && is_local(query + 3) &&
         (!source.is_word(device) || is_local(device) || source[device] == to_upper(source[device]));
}

// Whether the structure holds what the query put there, wherever in the function it is read.
bool is_filled_only_by(const Source& source, int query) {
  const int body = function_body(source, query);
  const std::string_view call = source[Span{query, source.partner(query + 1)}];
  return std::ranges::none_of(uses_of(source, source[query + 3], {body, source.partner(body)}), [&](int use) {
    const bool is_same_query =
        source[use - 2] == "(" && source[Span{use - 3, source.partner(use - 2)}] == call;
    const bool is_declared = source[use - 1] == "cudaDeviceProp";
    return (source[use + 1] == "=" && !is_declared) ||
           (source[use - 1] == "&" && !is_same_query && source[use - 3] != "memset") ||
           source[source.parent(use) - 1] == "swap";
  });
}

// For a member, an element or a call's result, by the name that ends it.
bool holds_properties(const Source& source, const Declarations& declarations, int last) {
  const int name = source.is_any(last, {"]", ")"}) ? source.partner(last) - 1 : last;
  const Declaration* variable = declarations.find(name);
  return source[name].ends_with("DeviceProperties") ||
         (variable != nullptr
              ? declarations.type_has(*variable, {"cudaDeviceProp"}) ||
                    source[variable->value].contains("DeviceProperties")
              : std::ranges::any_of(source.places_of(source[name]), [&](int place) {
                  return source[place - (source.is_any(place - 1, {"*", "&"}) ? 2 : 1)] == "cudaDeviceProp";
                }));
}

}  // namespace

void query_device_property(Job& job) {
  const Source& source = job.source;
  const Declarations declarations(source);
  for (const Match& match : job.matches) {
    const int field = match.span.last - 1;
    const int variable = field - 2;
    const std::string_view attribute = job.data(source[field]);
    if (attribute.empty() || !holds_properties(source, declarations, variable)) {
      continue;
    }
    const int query = properties_query(source, source[variable], field);
    const Span device{query + 5, source.partner(query + 1)};
    const bool hides_helper = std::ranges::any_of(source.places_of("device_attribute"),
                                                  [&](int i) { return source[i + 1] != "("; });
    if (query < 0 || hides_helper || is_qualified(source, variable) ||
        !is_stable(source, device, query, field) || !is_self_contained(source, declarations, query) ||
        !is_filled_only_by(source, query) ||
        std::ranges::any_of(
            source.places_of(source[field]),
            [&](int i) { return source[i - 2] == source[variable] && is_written(source, i); })) {
      job.report({field, field + 1});
      continue;
    }
    job.editor.replace({variable, field + 1},
                       fmt::format("device_attribute({}, {})", attribute, source[device]));
    job.support(variable);
  }
}

void drop_functor_base(Job& job) {
  const Source& source = job.source;
  for (const Match& match : job.matches) {
    const int close = template_end(source, match.span.last - 1);
    Span base{match.span.first - (source[match.span.first - 1] == "::" ? 1 : 0), close + 1};
    base.first -= source.is_any(base.first - 1, {"public", "private", "protected"}) ? 1 : 0;
    const bool only_base = source[base.first - 1] == ":" && source[base.last] == "{";
    if (close < 0 || (!only_base && !(source[base.first - 1] == "," && source[base.last] == "{") &&
                      !(source[base.first - 1] == ":" && source[base.last] == ","))) {
      job.report({match.span.first, match.span.last - 1});
    } else {
      const Span gone =
          source[base.last] == "," ? Span{base.first, base.last + 1} : Span{base.first - 1, base.last};
      const bool after_comment =
          !trim(std::string_view(source.text())
                    .substr(source.token(gone.first - 1).end(),
                            source.token(gone.first).begin - source.token(gone.first - 1).end()))
               .empty();
      job.editor.replace_bytes(
          after_comment ? source.token(gone.first).begin : source.token(gone.first - 1).end(),
          source.token(gone.last - 1).end(), "");
    }
  }
}

void guard_atomic_add(Job& job) {
  const Source& source = job.source;
  constexpr int built_in_from = 60;
  for (const Match& match : job.matches) {
    const int body = match.span.last - 1;
    const int first = statement_start(source, match.span.first);
    const int close = source.partner(body);
    const bool clashes = (source.branch_at(body).passes & (host_pass | passes_from(built_in_from))) != 0;
    // In a namespace it hides the built-in one, which is allowed.
    if (clashes && close >= 0 && is_device_code(source, body + 1) && source.parent(body) < 0 &&
        source.token(body).place == TokenPlace::Code &&
        source.token(first).branch == source.token(close).branch) {
      job.editor.guard({first, close + 1}, "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600");
    }
  }
}

}  // namespace gpubuild::patch
