// What the harness's own files share.
#pragma once

#include "check.h"

namespace smoke {

// Thrown to end a check.
struct Ending {
  bool skipped;
  const char* kind;  // of a failure: "wrong", "library", or the name of a CUDA error
  char reason[512];
};

struct State {
  bool benchmark;
  bool unlimited_memory;
  const char* check;
  char case_name[96];
  uint64_t random;
  int comparisons;
};
extern State state;

// The byte that fills an output: -1.7e38 as a float, NaN as a half, 254 as a flag.
const unsigned char poison = 0xFE;

void wait_for_device();
// Prints one record, whose fields the format divides with tabs.
void report(const char* format, ...);

}  // namespace smoke
