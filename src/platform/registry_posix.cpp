#include "platform/registry.h"

namespace gpubuild {

Strings registry_values(const std::string& /*key*/, const std::string& /*name*/) {
  return {};
}

Strings registry_subkeys(const std::string& /*key*/) {
  return {};
}

}  // namespace gpubuild
