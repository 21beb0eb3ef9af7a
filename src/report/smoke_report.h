#pragma once

#include <string>
#include <string_view>

#include "report/style.h"
#include "smoke/smoke.h"

namespace gpubuild {

struct SmokeDetail {
  bool every_check = false;
  bool every_timing = false;
};

std::string smoke_text(const SmokeReport& report, SmokeDetail detail, const Style& style);
std::string smoke_document(const SmokeReport& report, std::string_view host);
std::string check_list_document(const Strings& checks);
// One test suite for each GPU, and one case for each check.
std::string smoke_junit(const SmokeReport& report, std::string_view host);

}  // namespace gpubuild
