#pragma once

#include <string_view>

#include "platform/console.h"

namespace gpubuild {

// False, having written nothing, unless the stream is a Windows console. For use inside src/platform/ only.
bool write_to_console(Stream stream, std::string_view text);

}  // namespace gpubuild
