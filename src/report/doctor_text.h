#pragma once

#include <string>

#include "detect/inventory.h"
#include "diagnose/diagnosis.h"
#include "project/needs.h"
#include "report/style.h"

namespace gpubuild {

// The report of `doctor`. It fits one screen unless `verbose`.
std::string doctor_text(const Diagnosis& diagnosis, const Inventory& inventory, const Needs& needs,
                        bool verbose, const Style& style);

}  // namespace gpubuild
