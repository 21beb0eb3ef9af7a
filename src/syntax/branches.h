#pragma once

#include <string_view>
#include <vector>

#include "syntax/source.h"

// Which parts of a file the target reaches. A condition that cannot be decided counts as true and as false.
namespace gpubuild {

inline constexpr Passes host_pass = 1;
// The device passes for this architecture and later ones.
Passes passes_from(int sm);

// Drops the tokens that the preprocessor would. The directives themselves stay in the enclosing branch,
// except for the End of one that opens a live arm. False if branches nest past the limit.
bool keep_compiled_branches(std::string_view text, const PatchTarget& target, std::vector<Token>& tokens,
                            std::vector<Branch>& branches);

// Gives each token of Python, CMake or Make its block. False if blocks nest past the limit.
bool mark_script_blocks(const Source& source, const PatchTarget& target, std::vector<Token>& tokens,
                        std::vector<Branch>& branches);

// Whether a macro or variable is, by its name, true only in a build for AMD's GPUs: USE_HIP, is_rocm.
bool is_switch_for_amd(std::string_view name);

}  // namespace gpubuild
