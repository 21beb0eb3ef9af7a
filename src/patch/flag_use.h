#pragma once

#include <cstdint>

#include "syntax/source.h"

namespace gpubuild::patch {

// What a build script does with an option, from the least to the most that it makes of it.
enum class FlagUse : std::uint8_t {
  PassedOn,    // to a compiler, by whatever builds the target
  OwnCommand,  // a Python script runs a program with it
  Inspected,   // its place or spelling matters, or it is given to a program that is no compiler
};

// Follows the word at the token through the script's variables.
FlagUse use_of_flag(const Source& source, int token);

}  // namespace gpubuild::patch
