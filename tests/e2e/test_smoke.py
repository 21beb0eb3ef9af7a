"""`smoke` without a GPU: the real harness and kernels on the CPU stand-in, and real toolkits compiling them."""

import json
import os
import xml.etree.ElementTree as xml

import pytest
from driver import ROOT, Gpubuild, ids, script, write
from planted_faults import HANG, NAN, NONE, SUITE, UNWRITTEN, VICTIMS, WRONG, assert_caught, failures, plant
from stand_ins import isolate, nvcc_body, toolkit

NEEDS_REAL_CUDA = ("bfloat16.", "half.", "voxel.", "cublas.", "cudnn.", "curand.", "large.")
ON_CPU = [name for name in VICTIMS if not name.startswith(NEEDS_REAL_CUDA)]
GOOD = '#include "harness/check.h"\nCHECK(good) { smoke::expect_that(true, ""); }\n'


@pytest.fixture(scope="module")
def cpu(tmp_path_factory, nvml):
    """A machine with one card that is really the CPU. Its cache lasts for the module."""
    gpubuild = Gpubuild(tmp_path_factory.mktemp("cpu"))
    root = toolkit(gpubuild.folder / "cuda", "13.0.88", max_gcc=99)
    script(root / "bin/nvcc", f'exec "{ROOT}/tests/cuda_on_cpu/nvcc" "$@"')
    gpubuild.env |= {"CUDA_HOME": str(root), "LD_LIBRARY_PATH": str(nvml), "STAND_IN_GPUS": "90"}
    return gpubuild


@pytest.fixture
def own(cpu, tmp_path):
    """Runs the groups given as name=source, and no bundled ones."""

    def run(*arguments, groups, **options):
        for name, source in groups.items():
            write(tmp_path / f"suite/{name}.cu", source)
        chosen = ",".join(f"{name}." for name in groups)
        return cpu.json("smoke", "--suite", tmp_path / "suite", "--filter", chosen, *arguments, **options)

    return run


@pytest.fixture(scope="module")
def planted(cpu):
    """Runs the bundled suite with one kind of fault in it."""
    suite = plant(cpu.folder / "planted")

    def run(fault, checks, *arguments, **options):
        return cpu.json(
            "smoke", "--suite", suite, "--filter", ",".join(checks), *arguments, FAULT=fault, **options
        )

    return run


def check(name, body):
    return f'#include <stdlib.h>\n#include "harness/check.h"\nusing namespace smoke;\nCHECK({name}) {{ {body} }}\n'


def outcomes(document):
    return {result["name"]: result["cause"] or result["status"] for result in document["results"]}


def test_every_kernel_equals_its_reference(cpu, planted):
    checks = [name for name in cpu.json("smoke", "--list")["checks"] if not name.startswith(NEEDS_REAL_CUDA)]
    assert len(checks) > 100
    assert outcomes(planted(NONE, checks)) == dict.fromkeys(checks, "passed")


@pytest.mark.parametrize("fault", [WRONG, NAN, UNWRITTEN])
def test_a_planted_fault_is_caught_in_every_group(planted, fault):
    assert_caught(planted(fault, [*ON_CPU, "core.warp_shuffles"], code=1), fault, ON_CPU)


def test_the_rest_still_run_after_a_hang(planted):
    document = planted(HANG, ["core.shared_memory", "core.warp_shuffles"], "--timeout=1", code=1)
    assert outcomes(document) == {"core.shared_memory": "kernel-hang", "core.warp_shuffles": "passed"}


def test_no_bad_group_hides_another(own):
    groups = {
        "a_syntax": check("x", "this is not C++;"),
        "b_unlinked": check("x", "void absent(); absent();"),
        "c_crash": check("x", "abort();"),
        "d_early_exit": check("x", "exit(0);"),
        "e_idle": check("x", ""),
        "f_disabled": "#if 0\n" + check("x", "") + "#endif\n",
        "g_flaky": check("x", 'static int calls; expect_that(++calls > 1, "once");'),
        "h_huge": check("x", "Floats everything(size_t(1) << 33);"),
        "i_future": "// build: cuda 99.0\n" + check("x", "later syntax"),
        "j_library": "// build: library nothing nothing.h\n" + check("x", ""),
        "z": GOOD,
    }
    assert list(outcomes(own(groups=groups, code=1)).values()) == [
        *["compile-failed", "link-failed", "program-crashed", "program-crashed", "wrong-result"],
        *["link-failed", "gpu-faulty", "skipped", "skipped", "skipped", "passed"],
    ]


def test_a_gpu_on_which_nothing_ran_fails(own):
    document = own(groups={"idle": check("x", 'skip("not today");')}, code=1)
    assert ids(document, "error") == ["suite-not-run"]


def test_the_one_card_of_several_that_errs_is_blamed(own):
    groups = {"own": check("x", 'expect_that(getenv("CUDA_VISIBLE_DEVICES")[4] != \'1\', "off");')}
    document = own(groups=groups, STAND_IN_GPUS="90,90,90", code=1)
    assert [(r["device"], r["layer"]) for r in document["results"]] == [(0, None), (1, "hardware"), (2, None)]
    assert [r["device"] for r in own("--device=2", groups=groups, STAND_IN_GPUS="90,90,90")["results"]] == [2]
    hidden = own(groups=groups, STAND_IN_GPUS="90,90,90", CUDA_VISIBLE_DEVICES="0")
    assert [device["index"] for device in hidden["devices"]] == [0]


def test_a_slow_card_is_explained_and_still_passes(planted):
    assert planted(NONE, ["health"])["findings"] == []
    document = planted(NONE, ["health"], STAND_IN_AILING="1")
    assert ids(document, "warning") == ["gpu-slow", "gpu-narrow-link", "gpu-memory-errors"]
    assert "throttled by heat; another process" in document["findings"][0]["message"]


def test_without_a_gpu_nothing_passes(own):
    document = own(groups={"own": GOOD}, STAND_IN_GPUS="", code=3)
    assert (outcomes(document), document["archs"]) == ({"own.good": "skipped"}, ["9.0+PTX"])
    assert own("--arch=7.5,8.0", groups={"own": GOOD}, STAND_IN_GPUS="", code=3)["archs"] == ["7.5", "8.0"]
    assert ids(own(groups={"own": GOOD}, STAND_IN_GPUS="mismatch", code=1)) == ["driver-not-working"]
    assert ids(own(groups={"own": check("x", "no;")}, STAND_IN_GPUS="", code=1)) == ["compile-failed"]


def test_a_pass_is_never_cached(own):
    groups = {"own": check("x", 'expect_that(!getenv("BREAK"), "broken");')}
    own(groups=groups)
    assert own(groups=groups, BREAK="1", code=1)["cached"]


def test_junit_is_well_formed_whatever_a_check_prints(own, tmp_path):
    groups = {
        "own": check("x", r'fail("<&\"]]>\x01\xff");'),
        "skipping": check("x", 'skip("why");'),
        "z": GOOD,
    }
    own("--junit", tmp_path / "new/smoke.xml", groups=groups, code=1)
    suite = xml.parse(tmp_path / "new/smoke.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert suite.find("testcase[@name='own.x']/failure").get("message") == r'<&"]]>\x01\xFF'


def test_without_a_toolkit_the_driver_is_still_tried(gpubuild, nvml, tmp_path):
    isolate(gpubuild)
    write(tmp_path / "driver/libcuda.so.1", "not a library")
    libraries = f"{nvml}:{tmp_path}/driver"
    document = gpubuild.json("smoke", LD_LIBRARY_PATH=libraries, STAND_IN_GPUS="90", code=1)
    assert list(failures(document)) == ["driver.ptx_kernel"]
    assert {"suite-not-built", "driver-not-working"} <= set(ids(document, "error"))

    gpubuild("smoke", "--junit=smoke.xml", code=1)
    assert xml.parse(tmp_path / "smoke.xml").find(".//failure[@type='suite-not-built']") is not None


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--filter=vector.axpi"], "did you mean 'vector.axpy'"),
        (["--filter=,"], "--filter: 1 required"),
        (["--device=1"], "not among the visible GPUs: GPU 0"),
        (["--timeout=0"], "not in range 1 to 86400"),
        (["--suite=nowhere"], "not a readable folder"),
        (["--junit=/dev/null/smoke.xml"], "cannot"),
    ],
)
def test_bad_usage_is_refused(cpu, arguments, complaint):
    assert complaint in cpu.json("smoke", *arguments, code=2)["error"]


def builds(gpubuild, *arguments, **variables):
    """Compiles with a real toolkit and returns the names of the checks that were built."""
    document = gpubuild.json("smoke", *arguments, CUDA_VISIBLE_DEVICES="", code=3, **variables)
    return {result["name"] for result in document["results"] if result["reason"].startswith("built")}


@pytest.mark.parametrize(("name", "arch"), [("cuda-oldest", "5.0"), ("cuda-newest", "12.0")])
def test_the_oldest_and_newest_toolkits_compile_the_suite(gpubuild, installed, name, arch):
    root = next(installed(name).glob("lib/python*/site-packages/nvidia/cu13"), installed(name))
    built = builds(gpubuild, "--full", "--cuda", root, "--arch", arch)
    everything = gpubuild.json("smoke", "--list")["checks"]
    assert built >= {name for name in everything if not name.startswith(("cublas.", "cudnn.", "curand."))}


def test_the_cache_follows_every_input_and_survives_damage(gpubuild, installed, tmp_path):
    awkward = tmp_path / "a b'\"$(touch hit)`é"
    suite = write(awkward / "own.cu", '#include "outside.h"\n' + GOOD).parent
    header = write(tmp_path / "include/outside.h", "")
    cache = awkward / "cache"
    gpubuild.env |= {"TMPDIR": str(awkward), "GPUBUILD_CACHE_DIR": str(cache), "CPATH": str(header.parent)}
    arguments = ["--cuda", installed("cuda-12.4"), "--suite", suite, "--filter=own.", "--arch=8.0"]

    def cached(*more, code=3, **variables):
        return gpubuild.json("smoke", *arguments, *more, CUDA_VISIBLE_DEVICES="", code=code, **variables)[
            "cached"
        ]

    assert (cached(), cached()) == (False, True)
    header.write_text("#error changed\n")
    cached(code=1)
    header.write_text("")
    cached(NVCC_APPEND_FLAGS="--no-such-flag", code=1)
    for entry in (cache / "programs").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert (cached(), cached(), cached("--no-cache")) == (False, True, False)
    assert not list(tmp_path.rglob("hit"))
    assert sorted(os.listdir(awkward)) == ["cache", "own.cu"]


def test_the_manual_lists_every_group(gpubuild):
    manual = (ROOT / "docs/smoke.md").read_text()
    groups = {
        name.split(".")[0] for name in json.loads(gpubuild("smoke", "--list", "--json").stdout)["checks"]
    }
    assert groups == {path.stem for path in SUITE.iterdir()} - {"harness"}
    assert [group for group in groups if f"`{group}`" not in manual] == []


def test_setup_builds_the_suite_by_default(gpubuild):
    isolate(gpubuild)
    # Any program will do: without a GPU the suite is only built.
    nvcc = 'while [ "$1" ]; do [ "$1" != -o ] || echo > "$2"; shift; done'
    cuda = toolkit(gpubuild.folder / "cuda", "12.4.131")
    script(cuda / "bin/nvcc", f"{nvcc_body('12.4.131')}\n{nvcc}")
    steps = gpubuild.json("setup", "--cuda", cuda, "--arch", "8.6")["steps"]
    assert steps[-1] == {
        "name": "smoke",
        "status": "skipped",
        "detail": "built for 8.6, but no GPU is visible to run it on",
    }
    script(
        cuda / "bin/nvcc",
        f'{nvcc_body("12.4.131")}\n[ "$1" != -ccbin ] || {{ echo "No space left on device"; exit 1; }}',
    )
    assert ids(gpubuild.json("setup", "--cuda", cuda, "--arch", "8.6", code=1), "error") == ["disk-full"]
