// PTX alone, which the driver must compile as it loads it.
// build: ptx
#include "harness/polynomial.cuh"

struct Ptx;

CHECK(compiled_by_driver) { smoke::check_polynomial<Ptx>(); }
