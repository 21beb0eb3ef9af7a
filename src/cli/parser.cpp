#include "cli/parser.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.h"
#include "base/release.h"

namespace gpubuild {
namespace {

CLI::Option* bind_flag(CLI::App& app, const Flag& flag) {
  if (bool* const* switched = std::get_if<bool*>(&flag.target)) {
    return app.add_flag(flag.names, **switched, flag.help);
  }
  CLI::Option* option = nullptr;
  if (Strings* const* list = std::get_if<Strings*>(&flag.target)) {
    option = app.add_option(flag.names, **list, flag.help)->allow_extra_args(false);
  } else {
    option = app.add_option(flag.names, *std::get<std::string*>(flag.target), flag.help);
  }
  // An unset shell variable must not quietly turn a pin into no pin.
  option->check(
      [](const std::string& value) { return std::string(value.empty() ? "the value is empty" : ""); });
  if (!flag.choices.empty()) {
    option->check(CLI::IsMember(flag.choices));
  }
  return option->required(flag.required)
      ->option_text(flag.choices.empty() ? flag.value + " " : join(flag.choices, "|"));
}

void bind_command(CLI::App& app, const CommandSpec& command, const std::vector<Flag>& common_flags) {
  CLI::App* sub = app.add_subcommand(command.name, command.summary)->group("Commands");
  for (const Flag& flag : command.flags) {
    bind_flag(*sub, flag);
  }
  for (const Flag& flag : common_flags) {
    bind_flag(*sub, flag)->group("On every command");
  }
  sub->footer("Examples:\n  " + join(command.examples, "\n  "));
}

void check_command_name(const Strings& words, const std::vector<CommandSpec>& commands) {
  Strings names;
  for (const CommandSpec& command : commands) {
    names.push_back(command.name);
  }
  if (!words.empty() && !words.front().starts_with('-') && !std::ranges::contains(names, words.front())) {
    const std::optional<std::string> meant = nearest(words.front(), names);
    throw Error(
        fmt::format("there is no command '{}'; {}", words.front(),
                    meant ? "did you mean '" + *meant + "'?" : "the commands are " + join(names, ", ")));
  }
}

}  // namespace

Parsed parse_command_line(const Strings& arguments, const std::vector<CommandSpec>& commands,
                          const std::vector<Flag>& common_flags) {
  CLI::App app("Gets somebody else's CUDA project to build and run on this machine.", "gpubuild");
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("gpubuild {}", release_version()));
  app.footer("Start with 'gpubuild doctor', or 'gpubuild build DIR'. Each command has its own --help.");
  for (const Flag& flag : common_flags) {
    bind_flag(app, flag)->group("On every command");
  }
  for (const CommandSpec& command : commands) {
    bind_command(app, command, common_flags);
  }

  const auto separator = std::ranges::find(arguments, "--");
  Strings own(arguments.begin(), separator);
  check_command_name(own, commands);
  try {
    std::ranges::reverse(own);
    app.parse(own);
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.text = std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", error.what()));
  }

  const auto chosen = std::ranges::find_if(
      commands, [&](const CommandSpec& command) { return app.got_subcommand(command.name); });
  if (chosen == commands.end()) {
    throw Error("name a command\n\n" + app.help());
  }
  if (separator != arguments.end()) {
    if (chosen->child_command == nullptr) {
      throw Error(fmt::format("'{}' takes no command after --", chosen->name));
    }
    chosen->child_command->assign(separator + 1, arguments.end());
  }
  return {.command = &*chosen};
}

}  // namespace gpubuild
