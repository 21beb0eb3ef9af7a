#include "project/pyproject.h"

#include <sstream>
#include <toml.hpp>

#include "platform/files.h"

namespace gpubuild {

std::optional<Strings> build_requirements(const std::string& path) {
  const std::string text = try_read(path, 1 << 20).value_or("");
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
