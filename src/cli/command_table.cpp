#include "cli/command_table.h"

#include "report/json.h"

namespace gpubuild {
namespace {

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
