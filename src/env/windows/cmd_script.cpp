#include "env/windows/cmd_script.h"

#include <fmt/format.h>

#include <ranges>

#include "base/error.h"
#include "base/lists.h"
#include "env/windows/settings.h"
#include "model/tool_names.h"
#include "model/windows_facts.h"

// Nothing here uses a ( ) block around a value, since "(x86)" would end it.
namespace gpubuild {
namespace {

// cmd's limit is 8191 for a line, once its variables are expanded.
constexpr std::size_t longest_value = 8100;
constexpr std::size_t room_for_vcvarsall = 2000;

[[noreturn]] void refuse(std::string_view what, std::string_view why) {
  throw Error(fmt::format("cmd cannot hold {}: {}; use `gpubuild run` or PowerShell", what, why));
}

// Text for use between double quotes.
std::string escaped(std::string_view what, std::string_view text) {
  if (text.contains('"')) {
    refuse(what, "it has a double quote");
  }
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
    refuse(what, "it has a line break or another control character");
  }
  return replace_all(text, "%", "%%");
}

void check_length(std::string_view name, std::string_view value, std::size_t limit) {
  if (value.size() + name.size() > limit) {
    refuse(name,
           fmt::format("it has {} characters, and there is room for {}", value.size(), limit - name.size()));
  }
}

std::string assignment(const std::string& name, const std::string& value) {
  check_length(name, value, longest_value);
  return fmt::format(R"(set "{}={}")", escaped(name, name), escaped(name, value));
}

// A script made in a plain prompt builds on whatever PATH it meets, so it can be kept. One made in a
// developer prompt has to spell out what remains without that prompt.
Strings path_lines(const Settings& settings, const Variables& current, const Variables& wanted) {
  check_length("PATH", wanted.get("PATH"), longest_value - room_for_vcvarsall);
  const Strings& added = settings.path_additions;
  const Strings rest = without_folders(wanted.list("PATH"), added);
  const std::string base = current.has(plain_path_variable) ? plain_path_variable : "PATH";
  const bool builds_on_it =
      rest == without_folders(current.list(base), added) && !current.get(base).contains('"');
  const bool has_system = to_lower(wanted.get("PATH")).contains("\\system32");  // vcvarsall needs reg.exe
  return {builds_on_it ? fmt::format(R"(if not defined {0} set "{0}=%PATH%")", plain_path_variable)
                       : assignment(plain_path_variable, join(rest, ";")),
          fmt::format(R"(set "PATH={};%{}%{}")", escaped("PATH", join(added, ";")), plain_path_variable,
                      has_system ? "" : R"(;%SystemRoot%\System32)")};
}

Strings clearing_lines() {
  constexpr std::size_t names_per_line = 4;
  Strings names = windows_facts().prompt_lists;
  append(names, windows_facts().prompt_variables);
  Strings lines;
  for (const auto [i, name] : std::views::enumerate(names)) {
    if (i % names_per_line == 0) {
      lines.emplace_back();
    }
    lines.back() += (lines.back().empty() ? "" : " & ") + assignment(name, "");
  }
  return lines;
}

Strings vcvarsall_lines(const Toolchain& toolchain) {
  const std::string& script = toolchain.host.msvc->vcvarsall;
  const std::string arguments = join(vcvarsall_arguments(toolchain), " ");
  if (script.find_first_of("%^") != std::string::npos ||
      arguments.find_first_of("%^&|<>()") != std::string::npos) {
    refuse(script, "`call` changes % and ^");
  }
  const std::string failed =
      is_side_by_side(toolchain.host.version)
          ? fmt::format(R"(not "%VCToolsVersion%"=="{}")", toolchain.host.version.str())
          : "not defined INCLUDE";
  return {R"(set "VSCMD_SKIP_SENDTELEMETRY=1")",
          R"(set "VSCMD_START_DIR=%CD%")",
          fmt::format(R"(call "{}" {})", escaped(script, script), escaped(script, arguments)),
          R"(set "VSCMD_START_DIR=")",
          "rem It can fail and still exit with 0.",
          fmt::format("if {} goto failed", failed)};
}

Strings own_lines(const Settings& settings, const Variables& wanted) {
  Strings lines;
  for (const std::string& name : windows_facts().prompt_lists) {
    if (const std::string own = join(wanted.list(name), ";"); !own.empty()) {
      check_length(name, own, longest_value - room_for_vcvarsall);
      lines.push_back(fmt::format(R"(set "{0}=%{0}%;{1}")", name, escaped(name, own)));
    }
  }
  for (const auto& [name, value] : settings.variables) {
    if (name != "PATH" && !std::ranges::contains(windows_facts().prompt_lists, name)) {
      lines.push_back(assignment(name, value));
    }
  }
  Strings unset = settings.unset;
  for (const char* name :
       {"CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET", "CMAKE_GENERATOR_INSTANCE"}) {
    if (!wanted.has(name)) {
      add_once(unset, name);  // another prompt may have them
    }
  }
  for (const std::string& name : unset) {
    lines.push_back(assignment(name, ""));
  }
  return lines;
}

}  // namespace

std::string cmd_script(const Toolchain& toolchain, const Inventory& inventory, const Project& project) {
  if (!toolchain.host.msvc) {
    throw Error("--shell cmd needs a Windows toolchain, and this one is for Linux");
  }
  const Variables plain = without_prompt(inventory.variables);
  const Settings settings = own_settings(toolchain, inventory, project, plain);
  const Variables wanted = settings.applied_to(plain);
  Strings lines{
      "",
      "rem vcvarsall.bat adds to what it finds, so first undo an earlier run or another developer prompt."};
  append(lines, path_lines(settings, inventory.variables, wanted));
  append(lines, clearing_lines());
  lines.emplace_back();
  append(lines, vcvarsall_lines(toolchain));
  lines.emplace_back();
  append(lines, own_lines(settings, wanted));
  append(lines, {"exit /b 0", "", ":failed",
                 "echo gpubuild: the settings were not made; run gpubuild doctor 1>&2", "exit /b 1"});
  if (join(lines, "").contains('!')) {
    lines.insert(lines.begin(), {"rem Delayed expansion would drop the exclamation marks below.",
                                 R"(if "!!"=="" goto failed)"});
  }
  std::string script = fmt::format("@rem {} with {}. Written by gpubuild; safe to run twice.\r\n",
                                   describe(toolchain.cuda), describe(toolchain.host));
  for (const std::string& line : lines) {
    // "@echo off" would outlast the script in a batch file that calls it.
    script += (line.empty() || line.starts_with(':') ? "" : "@") + line + "\r\n";
  }
  return script;
}

}  // namespace gpubuild
