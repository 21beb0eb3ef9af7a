#pragma once

#include "smoke/smoke.h"

namespace gpubuild {

// Sets the verdict from the runs and adds one finding for each cause of failure on each GPU.
void judge(SmokeReport& report);

}  // namespace gpubuild
