import signal
import subprocess
import sys
import time

import pytest
from driver import PROGRAM, ids, write
from projects import PLAIN_SETUP, assert_ends, make_project, statuses

OLD_KERNEL = """#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
template <typename T> __global__ void fill(T* out) { *out = 1; }
void fill_one(at::Tensor x) {
  AT_CHECK(x.type().is_cuda(), "needs a CUDA tensor");
  AT_DISPATCH_FLOATING_TYPES(x.type(), "fill", [&] { fill<<<1, 1>>>(x.data<scalar_t>()); });
}
extern "C" void launch(float*) {}
"""
TORCH_SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
core = CUDAExtension("old._core", ["module.cpp", "kernel.cu"])
setup(name="old", ext_modules=[core], cmdclass={"build_ext": BuildExtension})
"""


def test_an_old_extension_fails_alone_and_builds_with_one_command(gpubuild, wheels, installed):
    project = make_project(gpubuild.folder / "old project", TORCH_SETUP, OLD_KERNEL)
    new_gcc = installed("gcc-16") / "bin/x86_64-conda-linux-gnu-"
    (root,) = wheels.glob("lib/*/site-packages/nvidia/cu13")
    gpubuild.env |= {"CC": f"{new_gcc}gcc", "CXX": f"{new_gcc}g++", "CUDA_HOME": str(root)}
    alone = gpubuild.shell(wheels / "bin/python", "setup.py", "build_ext", "--inplace", cwd=project, code=1)
    assert "greater than the maximum required version" in alone.stderr

    result = gpubuild("build", project)

    assert "device code for 8.6; loaded old._core" in result.stdout
    assert "are replaced" not in result.stdout
    assert result.stdout.endswith(f"Done. Next: import torch, old._core in {project}\n")
    assert "kernel.cu" in result.stderr
    assert "TORCH_CHECK" in (project / "kernel.cu").read_text()
    assert "nvcc" in (project / ".gpubuild/build.log").read_text()
    gpubuild.shell(wheels / "bin/python", "-c", "import torch, old._core", cwd=project)
    assert not list(wheels.glob("lib/*/site-packages/*old*"))


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("true", "nothing-built"),
        ("g++ -shared -fPIC -x c++ /dev/null -o lib.so", "no-device-code"),
        (
            "nvcc -shared -Xcompiler -fPIC -gencode arch=compute_90,code=sm_90 kernel.cu -o lib.so",
            "no-kernel-image",
        ),
        (
            "nvcc -shared -Xcompiler -fPIC -arch=sm_86 kernel.cu -Xlinker --no-as-needed {other} -o lib.so",
            "cuda-runtime-lib-missing",
        ),
        (
            "nvcc -shared -Xcompiler -fPIC -arch=sm_86 kernel.cu -Dlaunch=other unbound.cpp -o lib.so",
            "module-does-not-load",
        ),
    ],
)
def test_exit_0_is_not_trusted(gpubuild, wheels, installed, command, error):
    project = make_project(gpubuild.folder / "p", "")
    write(project / "unbound.cpp", "void absent();\nvoid call() { absent(); }\n")
    command = command.format(other=installed("cuda-12.4") / "lib/libcudart.so")
    document = gpubuild.json("build", project, "--quick", "--", "sh", "-c", command, code=1)
    assert ids(document, "error")[0] == error
    assert (statuses(document)["build"], statuses(document)["verify"]) == ("passed", "failed")


def test_a_failed_build_gives_its_exit_code_and_first_error(gpubuild, wheels):
    project = make_project(gpubuild.folder / "p", "", "int broken = missing;")
    document = gpubuild.json(
        "build", project, "--quick", "--", "sh", "-c", "nvcc -c kernel.cu; seq 99; exit 9", code=9
    )
    (finding,) = [f for f in document["findings"] if f["severity"] == "error"]
    assert finding["evidence"].startswith('kernel.cu(1): error: identifier "missing" is undefined')
    assert statuses(document)["verify"] == "skipped"


def test_install_adds_the_project_and_replaces_nothing(gpubuild, wheels):
    venv = gpubuild.folder / "venv"
    gpubuild.shell(sys.executable, "-m", "venv", "--without-pip", venv)
    (site,) = venv.glob("lib/*/site-packages")
    write(site / "shared.pth", f"{next(wheels.glob('lib/*/site-packages'))}\n")
    gpubuild.env["VIRTUAL_ENV"] = str(venv)

    def install(folder, name, code):
        project = make_project(gpubuild.folder / folder, PLAIN_SETUP.format(name=name), name=name)
        return gpubuild.json("build", project, "--quick", "--install", code=code)

    assert statuses(install("first", "mine", 0))["install"] == "passed"
    assert ids(install("second", "mine", 1), "error") == ["install-would-replace"]
    assert ids(install("third", "torch", 1), "error") == ["install-would-replace"]
    where = gpubuild(
        "run",
        "--python",
        venv,
        "--project",
        "first",
        "--",
        "python",
        "-c",
        "import mine._core as m; print(m.__file__)",
    )
    assert where.stdout.startswith(str(gpubuild.folder / "first/mine"))


def test_an_interrupt_ends_the_build(gpubuild, wheels):
    project = make_project(gpubuild.folder / "p", "")
    command = [
        PROGRAM,
        "build",
        project,
        "--quick",
        "--",
        "sh",
        "-c",
        "trap '' TERM; sleep 1000 & echo $! > pid.new; mv pid.new pid; wait",
    ]
    with subprocess.Popen(command, env=gpubuild.env) as process:
        while not (project / "pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert_ends(project / "pid")
