#pragma once

#include "base/finding.h"
#include "base/json.h"

// Parts for the files that write JSON documents.
namespace gpubuild {

// {"schema": 1, "ok": ok}, to which a command adds its fields.
Json new_document(bool ok);
Json findings_json(const Findings& findings);

}  // namespace gpubuild
