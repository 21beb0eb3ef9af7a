"""A copy of the kernel suite with a fault planted in each group. The macro FAULT chooses its kind."""

import re

from driver import ROOT, write

SUITE = ROOT / "src/smoke/kernels/suite"
NONE, WRONG, NAN, UNWRITTEN, HANG = range(5)

# One check of each group, whose kernel the fault reaches.
VICTIMS = """bfloat16.arithmetic core.shared_memory criteria.mse_forward cublas.sgemm cudnn.convolution
curand.uniform elementwise.exp gemm.plain half.arithmetic health.bandwidth image.im2col_nchw large.floats
layers.rrelu_training linking.across_files logic.not_flags matrix.rowwise_max native.machine_code
ptx.compiled_by_driver random.gaussian roi.align_forward vector.axpby voxel.memory_pool""".split()  # noqa: SIM905

# Only the first thread of the first block goes wrong, and a wrong value is off by a thousandth.
PLANTED = """
#ifndef FAULT
#define FAULT atoi(getenv("FAULT"))  // on the CPU stand-in, one build serves for every kind
#endif
namespace planted {
__device__ inline float wrong(float value) { return FAULT == 2 ? NAN : value * 1.001f + 0.001f; }
template <typename T> __device__ T wrong(T value) { return value ^ 1; }

template <typename T, typename Value> __device__ void store(T& place, Value value) {
  if (threadIdx.x + blockIdx.x + blockIdx.y > 0 || FAULT == 0) {
    place = value;
  } else if (FAULT == 4) {
    for (const long long start = clock64(); clock64() - start < 40000000000;) {}
  } else if (FAULT != 3) {
    place = wrong(T(value));
  }
}

template <typename T> __global__ void redo(T* place) {
  const T value = *place;
  memset(place, 0xFE, sizeof value);
  store(*place, value);
}
}
"""

STORES = {
    "harness/map.cuh": r"out\[leftover\]",
    "harness/reduce.cuh": r"\*out",
    "bfloat16.cu": r"y\[threadIdx\.x\]",
    "core.cu": r"y\[thread_index\(\)\](?= = tile)",
    "gemm.cu": r"(?<=  )out",
    "half.cu": r"y\[threadIdx\.x\]",
    "linking/caller.cu": r"y\[threadIdx\.x\]",
    "matrix.cu": r"\*out",
    "roi.cu": r"pooled\[shape\.pooled\([^)]*\)\]",
}
# A library's kernels cannot be edited, so one more kernel redoes the first element of their output.
LIBRARY_OUTPUTS = {"cublas.cu": "c", "cudnn.cu": "result", "curand.cu": "drawn", "voxel/checks.cu": "written"}


def edited(name, pattern, replacement):
    text, count = re.subn(pattern, replacement, (SUITE / name).read_text())
    assert count > 0, f"{name} has changed: no place for its fault"
    return text


def plant(folder):
    write(
        folder / "harness/check.h",
        (SUITE / "harness/check.h").read_text() + f"#ifdef __CUDACC__{PLANTED}#endif\n",
    )
    for name, place in STORES.items():
        write(folder / name, edited(name, rf"({place}) =\s([^;]*);", r"planted::store(\1, \2);"))
    for name, output in LIBRARY_OUTPUTS.items():
        write(
            folder / name,
            edited(name, rf"expect\({output},", rf"planted::redo<<<1, 1>>>({output}.data()); \g<0>"),
        )
    return folder


def failures(document):
    return {result["name"]: result for result in document["results"] if result["status"] == "failed"}


def assert_caught(document, fault, victims):
    failed = failures(document)
    for name in victims:
        assert (failed[name]["cause"], failed[name]["layer"]) == ("wrong-result", "compiler"), failed[name]
    words = {WRONG: ", not ", NAN: "is NaN", UNWRITTEN: "was never written"}[fault]
    for name in ("criteria.mse_forward", "elementwise.exp", "matrix.rowwise_max", "roi.align_forward"):
        assert words in failed[name]["reason"]
    assert "core.warp_shuffles" not in failed
