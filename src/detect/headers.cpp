#include "detect/headers.h"

namespace gpubuild {
namespace {

// The highest value that "NAME>N" or "NAME>=N" lets through.
std::optional<int> upper_bound_in(std::string_view condition, const std::string& name) {
  const std::string_view rest = after(condition, name + ">");
  if (!rest.starts_with('=')) {
    return leading_int(rest);
  }
  return leading_int(rest.substr(1)).transform([](int refused) { return refused - 1; });
}

// Only a condition that leads straight to #error is a limit, so one that the user disabled is none.
void read_limit(std::string_view condition, std::string_view error, HostLimits& limits) {
  if (error.contains("GNU") && condition.contains("__GNUC__>")) {
    limits.max_gcc = upper_bound_in(condition, "__GNUC__");
  } else if (error.contains("unsupportedclang")) {
    if (const std::optional<int> highest = upper_bound_in(condition, "__clang_major__")) {
      limits.max_clang = {*highest};
    }
  } else if (condition.contains("_MSC_VER<") && !limits.min_msvc) {
    limits.min_msvc = leading_int(after(condition, "_MSC_VER<"));
    limits.max_msvc = upper_bound_in(condition, "_MSC_VER");
  }
}

}  // namespace

std::optional<int> macro_value(std::string_view text, std::string_view name) {
  const std::string definition = "#define " + std::string(name);
  for (text = after(text, definition); !text.empty(); text = after(text, definition)) {
    if (is_space(text.front())) {
      return leading_int(text);
    }
  }
  return std::nullopt;
}

HostLimits parse_host_config(std::string_view text) {
  HostLimits limits;
  std::string condition;
  for (std::string_view spaced : lines_of(text)) {
    std::string line(spaced);
    std::erase_if(line, is_space);
    if (line.starts_with("#error")) {
      read_limit(condition, line, limits);
    }
    if (line.starts_with('#')) {
      condition = line.starts_with("#if") ? before(before(line, "/*"), "//") : "";
    }
  }
  return limits;
}

Version parse_stl_floor(std::string_view text) {
  const Version floor = Version::leading(after(text, "expected CUDA "));
  // The message says "10.1 Update 2"; only the condition has the number.
  const std::optional<int> build =
      leading_int(after(before(text, "expected CUDA "), "__CUDACC_VER_BUILD__ <"));
  return build && !floor.empty() ? Version{floor.part(0), floor.part(1), *build} : floor;
}

Strings parse_noexcept_functions(std::string_view text) {
  Strings functions;
  for (const std::string name : {"cospi", "rsqrt"}) {
    const std::string declaration = " " + name + "(double x)";
    for (std::string_view rest = after(text, declaration); !rest.empty(); rest = after(rest, declaration)) {
      if (const std::string_view next = trim(rest.substr(0, 20));
          !next.empty() && is_word_char(next.front())) {
        functions.push_back(name);
        break;
      }
    }
  }
  return functions;
}

Archs parse_nvcc_archs(std::string_view help) {
  Archs archs;
  const std::string_view allowed = before(after(after(help, "\n--gpu-code"), "Allowed values"), ".");
  for (std::string_view word : split(allowed, "',")) {
    if (const std::optional<Arch> arch = Arch::parse(word); arch && word.starts_with("sm_")) {
      archs.push_back(*arch);
    }
  }
  return normalized(archs);
}

}  // namespace gpubuild
