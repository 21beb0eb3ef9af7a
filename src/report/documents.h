#pragma once

#include <string>
#include <string_view>

// The commands' JSON documents, as text.
namespace gpubuild {

// For exit 2, from any command.
std::string failure_document(std::string_view message);

}  // namespace gpubuild
