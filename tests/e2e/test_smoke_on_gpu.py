"""The suite and the repairs on a real GPU. Skipped where there is none, as in CI; test_smoke.py covers what it can there."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from driver import PROGRAM, ROOT, Gpubuild, ids, write
from planted_faults import HANG, NAN, UNWRITTEN, VICTIMS, WRONG, assert_caught, failures, plant


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    """One cache for the whole module, and the variables that lead to the driver and the toolkit."""
    if not shutil.which("nvidia-smi") or subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode:
        pytest.skip("there is no GPU")
    gpubuild = Gpubuild(tmp_path_factory.mktemp("gpu"))
    gpubuild.env |= {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    gpubuild.env["CUDA_VISIBLE_DEVICES"] = "0"
    return gpubuild


def passed(document):
    return [result["name"] for result in document["results"] if result["status"] == "passed"]


@pytest.fixture(scope="module")
def runnable(gpu):
    return passed(gpu.json("smoke", "--full"))


def test_every_check_of_the_default_run_passes(gpu):
    document = gpu.json("smoke")
    assert set(VICTIMS) - set(passed(document)) <= {r["name"] for r in document["results"] if r["reason"]}
    assert len(passed(document)) > 100
    assert all(0.3 < timing["share_of_peak"] < 1.1 for timing in document["timings"])


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_the_sanitizer_finds_nothing(gpu, tool):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not installed")
    log = gpu.folder / f"{tool}.log"
    options = [f"--tool={tool}", "--target-processes=all", "--error-exitcode=9", f"--log-file={log}"]
    # gemm.speed repeats gemm.plain's kernel on a product that would take racecheck minutes.
    checks = [
        name for name in gpu.json("smoke", "--list")["checks"] if (tool, name) != ("racecheck", "gemm.speed")
    ]
    command = [PROGRAM, "smoke", "--timeout=300", "--filter", ",".join(checks)]
    result = gpu.shell("compute-sanitizer", *options, *command, code=None)
    assert (result.returncode, "SUMMARY: 0 " in log.read_text()) == (0, True), (
        result.stdout + log.read_text()[:3000]
    )


def test_planted_faults_are_caught_in_every_group(gpu, runnable):
    suite = plant(gpu.folder / "planted")
    victims = [name for name in VICTIMS if name in runnable]

    def run(fault):
        return gpu.json("smoke", "--full", "--suite", suite, NVCC_APPEND_FLAGS=f"-DFAULT={fault}", code=1)

    faults = (WRONG, NAN, UNWRITTEN)
    with ThreadPoolExecutor() as pool:
        for fault, document in zip(faults, pool.map(run, faults), strict=True):
            assert_caught(document, fault, victims)


def test_a_hang_is_caught_in_every_group_and_the_rest_still_run(gpu, runnable):
    hanging = ["--full", "--suite", plant(gpu.folder / "planted")]
    variables = {"NVCC_APPEND_FLAGS": f"-DFAULT={HANG}"}
    gpu(
        "smoke",
        *hanging,
        "--arch",
        "{}.{}".format(*divmod(gpu.json("detect")["gpus"][0]["sm"], 10)),
        CUDA_VISIBLE_DEVICES="",
        code=3,
        **variables,
    )
    victims = [name for name in VICTIMS if name in runnable]
    for pair in zip(victims[::2], victims[1::2] + victims[:1], strict=False):
        chosen = ",".join([*pair, "core.warp_shuffles"])
        document = gpu.json("smoke", *hanging, "--filter", chosen, "--timeout=1", code=1, **variables)
        assert {name: result["cause"] for name, result in failures(document).items()} == dict.fromkeys(
            pair, "kernel-hang"
        )
        assert passed(document) == ["core.warp_shuffles"]


def test_a_stray_write_costs_one_check(gpu):
    source = """#include "harness/check.h"
        __global__ void stray(int* place) { *place = 1; }
        CHECK(stray) { stray<<<1, 1>>>(nullptr); smoke::expect_that(true, ""); }
    """
    suite = write(gpu.folder / "stray/bad.cu", source).parent
    document = gpu.json("smoke", "--suite", suite, "--filter", "bad.,vector.sum", code=1)
    assert (ids(document, "error"), passed(document)) == (["kernel-fault"], ["vector.sum"])


def test_a_build_for_another_architecture_is_diagnosed(gpu):
    other = "7.5" if gpu.json("detect")["gpus"][0]["sm"] >= 80 else "8.0"
    document = gpu.json("smoke", "--arch", other, "--filter", "vector,native,voxel,half", code=1)
    assert ids(document, "error") == ["no-kernel-image"]
    assert {result["layer"] for result in document["results"]} == {"architecture"}


def test_the_driver_alone_runs_a_kernel(gpu):
    nowhere = gpu.folder / "empty"
    nowhere.mkdir()
    document = gpu.json("smoke", PATH=nowhere, GPUBUILD_SYSTEM_ROOT=nowhere, code=1)
    assert passed(document) == ["driver.ptx_kernel"]
    assert "suite-not-built" in ids(document, "error")


@pytest.mark.parametrize("name", ["warp_masks", "old_device_code"])
def test_patched_device_code_gives_the_cpus_results(gpu, name):
    write(gpu.folder / name / "k.cu", (ROOT / f"tests/data/{name}.cu").read_text())
    gpu("build", name, "--quick", "--", "nvcc", "-arch=native", "k.cu", "-o", "k")
    assert gpu.shell(gpu.folder / name / "k").stdout == "0 wrong\n"


@pytest.mark.parametrize(
    ("instruction", "errors"), [("exit;", []), ("no_such_instruction;", ["device-code-does-not-load"])]
)
def test_the_driver_is_asked_to_load_what_was_built(gpu, instruction, errors):
    """nvcc does not assemble what it is told to keep as PTX alone, so only the driver can find the fault."""
    source = f'__global__ void k() {{ asm("{instruction}"); }}\nint main() {{ k<<<1, 1>>>(); }}\n'
    folder = write(gpu.folder / f"loading{len(errors)}/k.cu", source).parent
    command = ["nvcc", "-arch=compute_75", "k.cu", "-o", "k"]
    document = gpu.json("build", folder, "--quick", "--", *command, code=len(errors))
    assert ids(document, "error") == errors
    assert ("the driver loads it" in str(document["steps"])) == (not errors)
