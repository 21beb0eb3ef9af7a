#include "platform/batch_file.h"

namespace gpubuild {

BatchRun run_batch_file(const Command& /*command*/) {
  return {.result = {.output = "batch files run only on Windows"}};
}

}  // namespace gpubuild
