#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/finding.h"
#include "base/text.h"
#include "base/variables.h"
#include "platform/cache.h"
#include "report/style.h"

namespace gpubuild {

inline constexpr int exit_ok = 0;
inline constexpr int exit_problem = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_no_gpu = 3;

// What every command is given.
struct Context {
  bool json = false;
  bool redact = false;
  bool quiet = false;
  bool verbose = false;
  Style style;
  Variables environment;
  Cache cache;
};

// A command's result, for stdout: its JSON document under --json, else its text.
struct Outcome {
  int exit_code = exit_ok;
  std::string output;
  std::optional<Findings> findings;  // for a CI system, from the commands that judge something
  std::string project;               // what their files are relative to
};

struct Flag {
  std::string names;  // "--cuda", or "DIR" for a positional argument
  std::string value;  // the value's name in the help
  std::string help;
  std::variant<bool*, std::string*, Strings*> target;  // a list takes the flag any number of times
  Strings choices;
  bool required = false;
};

// A command as data. The parser fills in what the flags point at, which `run` owns, and then calls `run`.
struct CommandSpec {
  std::string name;
  std::string summary;
  Strings examples;
  std::vector<Flag> flags;
  Strings* child_command = nullptr;  // the words after "--", for a command that takes them
  std::function<Outcome(const Context&)> run;
};

// Every command, in the order of the help.
std::vector<CommandSpec> all_commands();

}  // namespace gpubuild
