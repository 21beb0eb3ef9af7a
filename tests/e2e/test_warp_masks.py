"""Which old shuffles get the full mask, and which are left to a person."""

import pytest
from driver import ids, write

HELPERS = """#define TID threadIdx.x
#define SHUFFLE(v, by) __shfl_down(v, by)
#define LOOP(i, n) for (int i = threadIdx.x; i < n; i += blockDim.x)
__device__ int sum(int v) {
#pragma unroll
  for (int by = warpSize / 2; by > 0; by >>= 1) v += SHUFFLE(v, by);
  return v;
}
__device__ void barrier() { __syncthreads(); }
"""
# Each is followed by a barrier, unless it says END.
WHOLE_WARP = [
    "if (threadIdx.x % 3) atomicAdd(p, 1); *p = sum(1);",
    "if (threadIdx.x & 1) { if (p[threadIdx.x] < 0) return; } *p = sum(1);",
    "if (n > 3 && blockIdx.x == 0) *p = sum(1); else *p = sum(2);",
    "for (int i = blockIdx.x; i < n; i += gridDim.x) { if (i == 7) continue; p[i] = sum(i); }",
    "int warp = threadIdx.x / warpSize; if (warp == 0) *p = sum(1);",
    "const int tid = threadIdx.x; int warp = tid >> 5; if (warp == 0) *p = sum(1);",
    "if (threadIdx.x < 32) *p = sum(1);",
    "for (int i = threadIdx.x; i < n; i += 64) { if (p[i]) break; } *p = sum(1);",
    "int i = 0; do { p[i] = sum(i); } while (++i < n);",
    "while (__any_sync(~0u, p[threadIdx.x])) *p = sum(1);",
    "if (threadIdx.y == n) { *p = sum(1); __syncthreads(); }",
    "if (threadIdx.x < n) *p = sum(1); END",
    "LOOP(i, n) { p[i] = sum(1); } END",
    "*p = n > 0 ? sum(1) : 0;",
]
SOME_LANES = [
    "if (threadIdx.x < n) *p = sum(1);",
    "if (threadIdx.x < 16) *p = sum(1);",
    "if (TID == 0) {} else *p = sum(1);",
    "int lane = threadIdx.x % 32; int low = lane < 16; if (low) *p = sum(1);",
    "int go = 0; if (threadIdx.x) go = 1; if (go) *p = sum(1);",
    "if (p[threadIdx.x]) *p = sum(1);",
    "if ((threadIdx.x + 1) / 32) *p = sum(1);",
    "if (threadIdx.x < 32 - n) *p = sum(1);",
    'int lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); if (lane) *p = sum(1);',
    "for (int i = 0; i < n; ++i) { if (p[threadIdx.x]) continue; p[i] = sum(i); } END",
    "for (int i = 0; i < n; ++i) { p[i] = sum(i); if (p[threadIdx.x]) break; }",
    "for (int i = 0; i < n; ++i) if (p[threadIdx.x]) p[i] = sum(i); END",
    "if (threadIdx.x % 2) *p = sum(1); else *p = sum(2); END",
    "LOOP(i, n) { p[i] = sum(1); }",
    "for (int i = threadIdx.x; i < n; i += 256) { if (*p) __syncthreads(); p[i] = sum(i); }",
    "*p = threadIdx.x ? sum(1) : 0;",
    "*p = threadIdx.x && sum(1);",
    "switch (threadIdx.x) { case 0: *p = sum(1); break; default: *p = sum(2); } END",
    "auto f = [&]() { return sum(1); }; if (threadIdx.x) *p = f();",
    "if (threadIdx.x) goto out; *p = sum(1); out:",
]


def patched(gpubuild, source):
    write(gpubuild.folder / "p/k.cu", HELPERS + source)
    options = ["--cuda", "13.0", "--torch", "none", "--only", "shfl-without-sync"]
    document = gpubuild.json("patch", "p", *options, code=None)
    edited = "__shfl_down_sync(0xffffffff, v, by)" in (gpubuild.folder / "p/k.cu").read_text()
    assert ids(document) == ([] if edited else ["shfl-without-sync"])
    return edited


@pytest.mark.parametrize("body", WHOLE_WARP + SOME_LANES)
def test_a_kernels_conditions_decide(gpubuild, body):
    text = body.removesuffix("END") if body.endswith("END") else body + " barrier();"
    assert patched(gpubuild, f"__global__ void k(int* p, int n) {{ {text} }}\n") == (body in WHOLE_WARP)


@pytest.mark.parametrize(
    ("source", "edited"),
    [
        ("__device__ int f(int v) { if (v < 0) return 0; return sum(v); }", False),
        ("__device__ int f(int v) { v = sum(v); if (v < 0) return 0; return v; }", True),
        ("__device__ int f(int v, int n) { return n ? sum(v) : 0; }", False),
        ("template <int N> __device__ int f(int v) { if (N > 1) return sum(v); return v; }", True),
        ("struct S { int lane; __device__ int f() { if (lane) return sum(1); return 0; } };", False),
        ("struct S { __device__ int operator()(int v) { return sum(v); } };", False),
        ("__device__ int f() { return sum(1); } __device__ int g() { return TID ? f() : 0; }", False),
    ],
)
def test_the_functions_between_decide_too(gpubuild, source, edited):
    assert patched(gpubuild, source + "\n") == edited
