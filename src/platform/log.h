#pragma once

#include <functional>
#include <string>
#include <string_view>

// Everything here goes to stderr; stdout carries only a command's result.
namespace gpubuild::log {

enum class Level { Quiet, Normal, Verbose };

void set_level(Level level);
// Every message passes through this, for --redact. Set it before any thread starts.
void set_filter(std::function<std::string(std::string_view)> filter);
void detail(std::string_view message);    // with -v
void progress(std::string_view message);  // unless -q
void error(std::string_view message);     // always

}  // namespace gpubuild::log
