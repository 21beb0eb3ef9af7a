#include "base/release.h"

namespace gpubuild {

std::string_view release_version() {
  return GPUBUILD_VERSION;
}

}  // namespace gpubuild
