#include "detect/compiler_names.h"

#include <array>

#include "base/path.h"

namespace gpubuild {

std::optional<CompilerNames> compiler_names(std::string_view name) {
  struct Drivers {
    CompilerKind kind;
    std::string_view c;
    std::string_view cxx;
  };
  static constexpr std::array<Drivers, 3> all{{{CompilerKind::Clang, "clang", "clang++"},
                                               {CompilerKind::Gcc, "gcc", "g++"},
                                               {CompilerKind::Gcc, "cc", "c++"}}};
  const std::string_view stem = name.substr(0, name.find_last_not_of("-.0123456789") + 1);
  const std::string_view prefix = stem.substr(0, stem.rfind('-') + 1);
  const std::string_view driver = stem.substr(prefix.size());
  for (const Drivers& drivers : all) {
    if (driver == drivers.c || driver == drivers.cxx) {
      const auto spelled = [&](std::string_view middle) {
        return std::string(prefix).append(middle).append(name.substr(stem.size()));
      };
      return CompilerNames{drivers.kind, std::string(prefix), spelled(drivers.c), spelled(drivers.cxx)};
    }
  }
  return std::nullopt;
}

bool is_native_prefix(std::string_view prefix, std::string_view processor) {
  return prefix.empty() ||
         (prefix.starts_with(processor) && prefix.contains("-linux-") && !prefix.contains("musl"));
}

bool is_compiler_overlay(std::string_view folder) {
  return file_name(folder) == compiler_overlay_name;
}

}  // namespace gpubuild
