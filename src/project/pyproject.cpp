#include "project/pyproject.h"

#include <algorithm>
#include <sstream>
#include <toml.hpp>

#include "platform/files.h"

namespace gpubuild {
namespace {

// toml11 recurses for each bracket and each part of a dotted key.
bool nests_too_deep(std::string_view text) {
  constexpr int limit = 256;
  int depth = 0;
  int dots = 0;
  return std::ranges::any_of(text, [&](char c) {
    depth = std::max(0, depth + (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0));
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    return depth > limit || dots > limit;
  });
}

}  // namespace

std::optional<Strings> build_requirements(const std::string& path) {
  const std::string text = try_read(path, 1 << 20).value_or("");
  if (nests_too_deep(text)) {
    return std::nullopt;
  }
  std::istringstream stream{std::string(without_bom(text))};
  try {
    auto names = toml::find<Strings>(toml::parse(stream, path), "build-system", "requires");
    for (std::string& name : names) {
      name = to_lower(name.substr(0, name.find_first_of("<>=~!;@[( ")));
    }
    return names;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace gpubuild
