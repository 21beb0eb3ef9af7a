"""Real nvcc, compilers, CMake and PyTorch: the settings must make them all build."""

import shutil

import pytest
from driver import ids, write
from stand_ins import isolate

KERNEL = """#include <string>
#if __CUDACC_VER_MAJOR__ != WANTED || __GNUC__ > 15
#error another toolchain
#endif
__global__ void fill(float* out) { *out = 1; }
int main() { fill<<<1, 1>>>(nullptr); }
"""
CMAKE_LANGUAGE = """cmake_minimum_required(VERSION 3.20)
project(k CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(k k.cu)
target_link_libraries(k CUDA::cudart)
"""
CMAKE_FIND_CUDA = """cmake_minimum_required(VERSION 3.20)
project(k C CXX)
find_package(CUDA REQUIRED)
cuda_add_executable(k k.cu)
"""


@pytest.fixture
def new_gcc(gpubuild, installed):
    """Makes gcc 16, which no toolkit here accepts, the default compiler."""
    isolate(gpubuild)
    folder = gpubuild.folder / "new-gcc"
    folder.mkdir()
    for name in ("gcc", "g++", "cc", "c++"):
        (folder / name).symlink_to(installed("gcc-16") / f"bin/x86_64-conda-linux-gnu-{name}")
    gpubuild.env["PATH"] = f"{folder}:/usr/bin:/bin"
    return folder


@pytest.fixture(params=["conda", "wheels"])
def cuda_major(request, gpubuild, installed, new_gcc):
    """Activates a toolkit with an odd layout, as its users do."""
    if request.param == "conda":
        gpubuild.env["CONDA_PREFIX"] = str(installed("cuda-12.4"))
        root = installed("cuda-12.4")
    else:
        (root,) = installed("torch").glob("lib/*/site-packages/nvidia/cu13")
    gpubuild.env |= {"PATH": f"{root}/bin:{gpubuild.env['PATH']}", "CUDAARCHS": "86-real"}
    return "12" if request.param == "conda" else "13"


@pytest.mark.parametrize("lists", [None, CMAKE_LANGUAGE, CMAKE_FIND_CUDA], ids=["nvcc", "cmake", "findcuda"])
def test_builds_fail_without_the_settings_and_succeed_with_them(gpubuild, cuda_major, lists):
    write(gpubuild.folder / "k.cu", KERNEL.replace("WANTED", cuda_major))
    write(gpubuild.folder / "CMakeLists.txt", lists or "")
    command = "rm -rf b; cmake -B b -G Ninja && cmake --build b" if lists else "nvcc k.cu -lcudart -o k"
    assert gpubuild.shell("sh", "-c", command, code=None).returncode != 0
    gpubuild("run", "--", "sh", "-c", command)
    gpubuild("run", "--", "./b/k" if lists else "./k")


@pytest.mark.parametrize(
    ("compiler", "works"),
    [("/usr/bin/g++", True), ("/usr/bin/clang++-14", True), ("/usr/bin/clang++-22", False), ("g++", False)],
)
def test_predictions_agree_with_the_compiler(gpubuild, cuda_major, compiler, works):
    write(gpubuild.folder / "k.cu", KERNEL.replace("WANTED", cuda_major))
    assert (gpubuild.shell("nvcc", "-ccbin", compiler, "-c", "k.cu", code=None).returncode == 0) == works
    path = gpubuild.shell("sh", "-c", f"command -v {compiler}").stdout.strip()
    gpubuild("doctor", "--quick", "--host-compiler", path, code=0 if works else 1)


def test_doctor_proves_a_toolchain_under_an_awkward_path(gpubuild, installed):
    isolate(gpubuild)
    folder = gpubuild.folder / "a b'c\"d$HOME`e`é日"
    folder.mkdir()
    shutil.copytree(installed("cuda-12.4"), folder / "cuda", symlinks=True)
    for name in ("gcc", "g++"):
        (folder / name).symlink_to(f"/usr/bin/{name}")
    variables = {
        "CUDA_HOME": folder / "cuda",
        "CXX": folder / "g++",
        "HOME": folder,
        "TMPDIR": folder,
        "PATH": "/usr/bin",
    }
    document = gpubuild.json("doctor", "--arch", "8.6", cwd=folder, **variables)
    assert document["proof"] == {"build": "passed", "runs": []}
    assert ids(document) == ["no-gpu"]
    write(folder / "k.cu", KERNEL.replace("WANTED", "12"))
    gpubuild("run", "--", "nvcc", "-c", "k.cu", cwd=folder, **variables)
    report = gpubuild("doctor", **variables).stdout
    assert "not run on a GPU" in report
    assert len(report.splitlines()) <= 24
