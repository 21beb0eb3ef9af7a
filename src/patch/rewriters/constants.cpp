#include <fmt/format.h>

#include <algorithm>

#include "patch/job.h"
#include "patch/rewriters/registry.h"
#include "syntax/declarations.h"
#include "syntax/structure.h"

// The two places where g++ takes as a constant, or does without one, what MSVC does not.
namespace gpubuild::patch {
namespace {

// A name that the file does not declare is taken for a macro, an enumerator or a template's parameter. A
// function that is given constants may be constexpr in a header; `calls_vary` says to assume that it is not.
bool is_known_to_vary(const Source& source, const Declarations& declarations, Span expression,
                      bool calls_vary, int depth = 0) {
  for (int i = expression.first; i < expression.last && depth < 8; ++i) {
    if (source.is_any(i, {"sizeof", "alignof", "decltype"})) {
      i = source.next(i + (source[i + 1] == "..." ? 2 : 1)) - 1;
    } else if (source[i + 1] == "::") {
      continue;
    } else if (source.is_word(i) && source[i + 1] == "(") {
      const bool is_cast = source.is_any(i, {"int", "unsigned", "long", "float", "double"}) ||
                           source[i].ends_with("_t") ||
                           (!calls_vary && source[i + 2] != ")" && !is_qualified(source, i));
      const auto is_constexpr = [&](int use) {
        return source[Span{statement_start(source, use), use}].contains("constexpr");
      };
      if (!is_cast && source[i] != to_upper(source[i]) && source[i - 1] != "::" &&
          std::ranges::none_of(uses_of(source, source[i], {std::max(0, i - 5000), i}), is_constexpr)) {
        return true;
      }
    } else if (const Declaration* variable = source.is_word(i) ? declarations.find(i) : nullptr) {
      const bool is_fixed = declarations.type_has(*variable, {"const"}) && !variable->is_parameter &&
                            !is_known_to_vary(source, declarations, variable->value, calls_vary, depth + 1);
      if (!is_fixed && !declarations.type_has(*variable, {"constexpr"})) {
        return true;
      }
    }
  }
  return false;
}

bool looks_like_local_array(const Source& source, int open) {
  return source[open] == "[" && source.is_word(open - 1) &&
         (source.is_word(open - 2) || source.is_any(open - 2, {"*", ">", ","})) &&
         source.is_any(source.next(open), {";", "=", "[", ","}) && source[source.parent(open)] == "{" &&
         source[open - 2] != "return" &&
         (source.partner(open) > open + 2 || source.is_word(open + 1) || source[source.next(open)] == "[");
}

// The name stays a pointer to the elements, so only sizeof and range-for need the vector itself.
bool put_in_vector(Job& job, const Declaration& array) {
  const Source& source = job.source;
  const int after_size = source.next(array.name + 1);
  const int end = array.value.size() > 0 ? array.value.last : after_size;
  const std::string zeroes = replace_all(source[array.value], " ", "");
  const std::string type(source[Span{array.type.first, array.name}]);
  const std::vector<int> uses = uses_of(source, source[array.name], array.scope);
  const auto takes_whole = [&](int use) {
    // A macro may take its size, and so does sizeof((name)).
    const std::string_view callee = source[source.parent(use) - 1];
    const bool is_bare = source.is_any(use - 1, {"(", ","}) && source.is_any(use + 1, {")", ","});
    return (is_bare && callee == to_upper(callee)) || (source[use - 1] == "&" && source[use + 1] != "[") ||
           source.is_any(use - 2, {"begin", "end", "decltype"});
  };
  const bool is_bool = type == "bool" || source.text().contains("typedef bool " + type) ||
                       source.text().contains("using " + type + " = bool");
  // OpenMP would give each thread a pointer in place of an array.
  const bool is_in_pragma = std::ranges::any_of(source.places_of(source[array.name]), [&](int place) {
    return place > array.name && place < array.scope.last &&
           source.token(place).place == TokenPlace::Directive;
  });
  if (is_in_pragma || source[end] != ";" || source[after_size] == "[" ||
      array.type.last + array.pointers != array.name || is_bool ||
      (!zeroes.empty() && zeroes != "{}" && zeroes != "{0}") || job.file.path.ends_with(".c") ||
      std::ranges::any_of(uses, takes_whole)) {
    return false;
  }
  const std::string storage = fmt::format("{}_storage", source[array.name]);
  job.editor.replace({array.type.first, end},
                     fmt::format("std::vector<{0}> {1}({2});\n{3}{0}* {4} = {1}.data()", type, storage,
                                 source[Span{array.name + 2, after_size - 1}], source.indentation(array.name),
                                 source[array.name]));
  for (const int use : uses) {
    const std::string bytes = fmt::format("({}.size() * sizeof({}))", storage, type);
    if (source.reads(use - 2, {"sizeof", "(", source[use], ")"})) {
      job.editor.replace({use - 2, use + 2}, bytes);
    } else if (source[use - 1] == "sizeof" && source[use + 1] != "[") {
      job.editor.replace({use - 1, use + 1}, bytes);
    } else if (source[use - 1] == ":" && source[source.parent(use) - 1] == "for" && source[use + 1] == ")") {
      job.editor.replace(use, storage);
    }
  }
  job.support(array.name);
  return true;
}

}  // namespace

void replace_variable_array(Job& job) {
  const Source& source = job.source;
  std::optional<Declarations> declarations;
  for (int open = 0; open < source.size(); ++open) {
    if (source.token(open).partner <= open || !looks_like_local_array(source, open) ||
        function_body(source, open) < 0 || is_device_code(source, open)) {
      continue;
    }
    if (!declarations) {
      declarations.emplace(source);
    }
    const Declaration* array = declarations->find(open - 1);
    int last = open;
    while (source[last] == "[") {
      last = source.next(last);
    }
    if (array != nullptr && array->name == open - 1 &&
        !declarations->type_has(*array, {"static", "extern", "__shared__", "const", "constexpr"}) &&
        is_known_to_vary(source, *declarations, {open, last}, false) && !put_in_vector(job, *array)) {
      job.report({open - 1, open});
    }
  }
}

void make_device_constant(Job& job) {
  const Source& source = job.source;
  const Declarations declarations(source);
  std::vector<int> wanted;  // names that device code needs, directly or through another constant
  for (int i = 0; i < source.size(); ++i) {
    const Declaration* constant = source.is_word(i) ? declarations.find(i) : nullptr;
    if (constant != nullptr && source[source.parent(constant->name)] != "(" &&
        is_at_namespace_scope(source, constant->name) &&
        (source.token(i).place == TokenPlace::Macro || is_device_code(source, i) ||
         job.file.path.ends_with(".cuh") || source[statement_start(source, i)] == "constexpr" ||
         source[statement_start(source, i) + 1] == "constexpr")) {
      wanted.push_back(constant->name);
    }
  }
  std::ranges::sort(wanted);
  for (const Match& match : job.matches) {
    const int name = match.span.last - 2;
    const Declaration* constant = declarations.find(name);
    if (constant == nullptr || !std::ranges::binary_search(wanted, name) ||
        declarations.type_has(*constant, {"__device__", "__constant__", "constexpr", "extern"})) {
      continue;
    }
    if (is_known_to_vary(source, declarations, constant->value, true) ||
        source[constant->value.last] == "," || source[constant->value].contains("std::")) {
      job.report({name, name + 1});
    } else {
      job.editor.replace(match.focus, "constexpr");
    }
  }
}

}  // namespace gpubuild::patch
