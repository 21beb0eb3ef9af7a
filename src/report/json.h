#pragma once

#include "base/json.h"
#include "model/finding.h"

// Parts for the files that write JSON documents.
namespace gpubuild {

// {"schema": 1, "ok": ok}, to which a command adds its fields.
inline Json new_document(bool ok) {
  return {{"schema", 1}, {"ok", ok}};
}
Json findings_json(const Findings& findings);
Json steps_json(const StepsReport& report);

}  // namespace gpubuild
