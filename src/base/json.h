#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// json.hpp is slow to compile: include this only in the few files that read or write a format.
namespace gpubuild {

using Json = nlohmann::ordered_json;

// Throws Error naming `source` and the place of the mistake. A UTF-8 BOM is skipped.
Json parse_json(std::string_view text, std::string_view source);
// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value);

}  // namespace gpubuild
