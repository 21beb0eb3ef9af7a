// Machine code alone, with no PTX for the driver to fall back on.
// build: native
#include "harness/polynomial.cuh"

struct Native;

CHECK(machine_code) { smoke::check_polynomial<Native>(); }
