#include "base/variables.h"

namespace gpubuild {

std::string Variables::get(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string() : found->second;
}

Strings Variables::list(const std::string& name) const {
  const std::string value = get(name);
  Strings entries;
  for (std::string_view entry : split(value, std::string(1, path_list_separator(os())))) {
    entries.push_back(os() == Os::Windows ? replace_all(entry, "\"", "") : std::string(entry));
  }
  return entries;
}

}  // namespace gpubuild
