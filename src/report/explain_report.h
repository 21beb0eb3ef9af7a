#pragma once

#include <string>

#include "diagnose/explanation.h"
#include "report/style.h"

namespace gpubuild {

std::string explanation_text(const Explanation& explanation, const Style& style);
std::string explanation_document(const Explanation& explanation);

}  // namespace gpubuild
