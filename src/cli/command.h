#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "doctor/select.h"
#include "report/layout.h"

namespace gpubuild {

inline constexpr int exit_ok = 0;
inline constexpr int exit_problem = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_no_gpu = 3;

// What every command is given.
struct Context : Host {
  bool json = false;
  bool redact = false;
  bool quiet = false;
  bool verbose = false;
  Style style;
};

// A command's result, for stdout: its JSON document under --json, else its text.
struct Outcome {
  int exit_code = exit_ok;
  std::string output;
  std::optional<Findings> findings;  // for a CI system, from the commands that judge something
  std::string project;               // what their files are relative to
  bool is_script = false;            // for a shell, which needs every value as it is
};

struct Flag {
  // A whole number from 1 up.
  struct Count {
    int* value;
    int most;
  };
  // Given with commas, or repeated.
  struct List {
    Strings* values;
  };

  std::string names;  // "--cuda", or "DIR" for a positional argument
  std::string value;  // the value's name in the help
  std::string help;
  std::variant<bool*, std::string*, Strings*, Count, List>
      target;  // Strings takes the flag any number of times
  Strings choices;
  Strings needs;
  Strings excludes;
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

// `own`, followed by the flags that choose a toolchain. Only a command that runs nothing can take --machine.
enum class Machines { This, Any };
std::vector<Flag> with_choice(std::vector<Flag> own, Choice& choice, Machines machines);

// Shows findings on stderr, for a command whose stdout belongs to a shell or a child. -q keeps only errors.
void report_aside(Findings findings, const Context& context);

CommandSpec doctor_command();
CommandSpec detect_command();
CommandSpec env_command();
CommandSpec run_command();
CommandSpec patch_command();
CommandSpec smoke_command();
CommandSpec setup_command();
CommandSpec build_command();
CommandSpec explain_command();
CommandSpec fix_command();

}  // namespace gpubuild
