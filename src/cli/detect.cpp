#include "cli/commands.h"
#include "cli/selection.h"
#include "detect/inventory_json.h"
#include "report/inventory_text.h"

namespace gpubuild {

CommandSpec detect_command() {
  const auto choice = std::make_shared<ChoiceOptions>();
  return {
      .name = "detect",
      .summary = "List everything that is installed, and where it was found",
      .examples = {"gpubuild detect", "gpubuild detect --json --redact > machine.json"},
      .flags = {{"--cuda", "ROOT", "Also look at this toolkit", &choice->cuda},
                {"--host-compiler", "PATH", "Also look at this compiler", &choice->host_compiler},
                {"--python", "PATH|none", "Look at this Python instead of the active one", &choice->python},
                {"--machine", "FILE", "Show a saved `detect --json` instead of this machine",
                 &choice->machine}},
      .run = [choice](const Context& context) {
        const Inventory inventory = take_inventory(*choice, context);
        return Outcome{.output = context.json ? inventory_document(inventory)
                                              : inventory_text(inventory, context.style)};
      }};
}

}  // namespace gpubuild
