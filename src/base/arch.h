#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpubuild {

// A GPU architecture to compile for.
struct Arch {
  int sm = 0;          // 86 for compute capability 8.6
  std::string suffix;  // "a" (this chip only), "f" (this family) or none
  bool ptx = false;    // also embed PTX, which later GPUs compile when they load it

  // "8.6", "86", "sm_90a", "compute_90", "9.0+PTX", or CMake's "86-real".
  static std::optional<Arch> parse(std::string_view text);

  std::string dotted() const;  // "9.0a"
  std::string code() const;    // "90a"
  std::string str() const;     // "9.0a+PTX"
  // Whether what is compiled for this architecture loads on a GPU.
  bool runs_on(int gpu_sm) const;
  bool runs_natively_on(int gpu_sm) const;

  std::strong_ordering operator<=>(const Arch&) const = default;
};

using Archs = std::vector<Arch>;

// Entries divided by commas, semicolons or spaces; sorted, each architecture once.
std::optional<Archs> parse_archs(std::string_view text);
Archs normalized(Archs archs);
std::string describe(const Archs& archs, std::string_view separator = ", ");
// nvcc's options for the list.
std::vector<std::string> gencode_flags(const Archs& archs);

}  // namespace gpubuild
