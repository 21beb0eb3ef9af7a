#pragma once

#include <string>

#include "base/os.h"
#include "base/version.h"

namespace gpubuild {

// The versions that source is repaired for. Without `cuda` or `torch`, the rules for it do not fire. The
// other tools count as their newest release when unknown, since those repairs also suit older ones.
struct PatchTarget {
  Os os = Os::Linux;
  Version cuda;
  Version torch;
  Version python;
  Version numpy;
  Version cmake;
  Version gcc;  // the release of libstdc++
};

// "linux, CUDA 13.0, PyTorch 2.11"
std::string describe(const PatchTarget& target);

}  // namespace gpubuild
