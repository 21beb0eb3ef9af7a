#pragma once

#include <optional>
#include <string_view>

#include "model/inventory.h"

// Facts read from the text of headers and from tools' output. Pure.
namespace gpubuild {

// The number in "#define NAME 12".
std::optional<int> macro_value(std::string_view text, std::string_view name);
HostLimits parse_host_config(std::string_view text);
// The oldest CUDA that MSVC's yvals_core.h admits; empty if it names none.
Version parse_stl_floor(std::string_view text);
// From crt/math_functions.h.
Strings parse_noexcept_functions(std::string_view text);
// From `nvcc --help`, which every release has, unlike --list-gpu-code.
Archs parse_nvcc_archs(std::string_view help);

}  // namespace gpubuild
