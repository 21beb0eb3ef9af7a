#include "cli/parser.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "report/json.h"

namespace gpubuild {
namespace {

CLI::Option* bind_flag(CLI::App& app, const Flag& flag) {
  if (bool* const* switched = std::get_if<bool*>(&flag.target)) {
    return app.add_flag(flag.names, **switched, flag.help);
  }
  CLI::Option* option = nullptr;
  if (Strings* const* repeated = std::get_if<Strings*>(&flag.target)) {
    option = app.add_option(flag.names, **repeated, flag.help)->allow_extra_args(false);
  } else if (const auto* list = std::get_if<Flag::List>(&flag.target)) {
    option = app.add_option(flag.names, *list->values, flag.help)->allow_extra_args(false)->delimiter(',');
    option->transform([](const std::string& entry) { return std::string(trim(entry)); });
  } else if (const auto* count = std::get_if<Flag::Count>(&flag.target)) {
    option = app.add_option(flag.names, *count->value, flag.help)->check(CLI::Range(1, count->most));
  } else {
    option = app.add_option(flag.names, *std::get<std::string*>(flag.target), flag.help);
  }
  // An unset shell variable must not quietly turn a pin into no pin.
  option->check(
      [](const std::string& value) { return std::string(value.empty() ? "the value is empty" : ""); });
  if (!flag.choices.empty()) {
    option->check(CLI::IsMember(flag.choices));
  }
  return option->option_text(flag.choices.empty() ? flag.value + " " : join(flag.choices, "|"));
}

void bind_command(CLI::App& app, const CommandSpec& command, const std::vector<Flag>& common_flags) {
  CLI::App* sub = app.add_subcommand(command.name, command.summary)->group("Commands");
  for (const Flag& flag : command.flags) {
    bind_flag(*sub, flag);
  }
  for (const Flag& flag : command.flags) {
    CLI::Option* option = sub->get_option(std::string(before(flag.names, ",")));
    std::ranges::for_each(flag.needs, [&](const std::string& other) { option->needs(other); });
    std::ranges::for_each(flag.excludes, [&](const std::string& other) { option->excludes(other); });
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

Json flags_json(const std::vector<Flag>& flags) {
  Json list = Json::array();
  for (const Flag& flag : flags) {
    Json& entry = list.emplace_back();
    entry["names"] = split(flag.names, ",");
    entry["takes_value"] = !std::holds_alternative<bool*>(flag.target);
    entry["value"] = flag.value;
    entry["choices"] = flag.choices;
    entry["help"] = flag.help;
  }
  return list;
}

}  // namespace

Parsed parse_command_line(const Strings& arguments, const std::vector<CommandSpec>& commands,
                          const std::vector<Flag>& common_flags) {
  CLI::App app("Gets somebody else's CUDA project to build and run on this machine.", "gpubuild");
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("gpubuild {}", release_version()));
  app.footer("Start with `gpubuild doctor`, or `gpubuild build DIR`. Each command has its own --help.");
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

std::string command_table_document(const std::vector<CommandSpec>& commands,
                                   const std::vector<Flag>& common_flags) {
  Json document = new_document(true);
  for (const CommandSpec& command : commands) {
    Json& entry = document["commands"].emplace_back();
    entry["name"] = command.name;
    entry["summary"] = command.summary;
    entry["examples"] = command.examples;
    entry["takes_command"] = command.child_command != nullptr;
    entry["flags"] = flags_json(command.flags);
  }
  document["common_flags"] = flags_json(common_flags);
  return json_text(document);
}

}  // namespace gpubuild
