import bz2
import gzip
import io
import json
import lzma
import random
import re
import subprocess
import sys
import zipfile
import zlib

import pytest
from driver import PROGRAM, ROOT, ids, write


def excerpts():
    for block in (ROOT / "tests/data/logs.txt").read_text().split("\n== ")[1:]:
        heading, text = block.split("\n", 1)
        yield [name for name in heading.split() if name != "none"], text.rstrip("\n") + "\n"


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


def wrapped(width):
    return lambda text: re.sub(f"(.{{{width}}})(?=.)", "\\1\n", text)


FORMS = {
    "plain": str.encode,
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gbk": lambda text: text.encode("gbk", "replace"),
    "cp850": lambda text: text.encode("cp850", "ignore"),
    "colour": lambda text: re.sub(r"(error:|\b[A-Z_]{6,})", "\x1b[01;31m\x1b[K\\1\x1b[m", text).encode(),
    "pip": lambda text: prefixed("      ")(text).encode(),
    "msbuild": lambda text: prefixed("  12>")(text).encode(),
    "docker": lambda text: prefixed("#9 14.03 ")(text).encode(),
    "wrapped": lambda text: wrapped(80)(text).encode(),
    "wrapped-in-ci": lambda text: prefixed("2025-03-01T10:00:00.1234567Z ")(wrapped(120)(text)).encode(),
}


def explain(gpubuild, log):
    path = gpubuild.folder / "build.log"
    path.write_bytes(log if isinstance(log, bytes) else log.encode())
    return gpubuild.json("explain", path)


@pytest.mark.parametrize("form", FORMS)
def test_each_excerpt_gives_its_causes_however_it_was_saved(gpubuild, form):
    found = [(text, ids(explain(gpubuild, FORMS[form](text)))) for _, text in excerpts()]
    assert found == [(text, causes) for causes, text in excerpts()]


KERNEL = "__global__ void k(float* p) { *p = 1; }"
REAL_FAILURES = [
    ("toolkit-too-old-for-arch", KERNEL, "-arch=sm_120"),
    ("toolkit-too-old-for-arch", KERNEL, "-gencode=arch=compute_100,code=sm_100"),
    ("arch-removed-from-toolkit", KERNEL, "-arch=sm_35"),
    ("clang-too-new", KERNEL, "-ccbin=clang++-22"),
    ("host-compiler-pinned", KERNEL, "-ccbin=/usr/bin/gcc-4"),
    ("third-party-headers-missing", "#include <cutlass/cutlass.h>", "-O0"),
    ("texture-references-removed", "texture<float, 1> image;", "-O0"),
    ("shfl-without-sync", "__global__ void k(float* p) { *p = __shfl_xor(*p, 1); }", "-arch=sm_80"),
    ("atomicadd-double", "__global__ void k(double* p) { atomicAdd(p, 1.0); }", "-arch=sm_52"),
    ("device-link-missing", "__device__ int f(); __global__ void k(int* p) { *p = f(); }", "-O0"),
]


@pytest.mark.parametrize(("cause", "source", "option"), REAL_FAILURES)
def test_what_nvcc_really_prints(gpubuild, installed, cause, source, option):
    write(gpubuild.folder / "k.cu", source + "\n")
    result = gpubuild.shell(installed("cuda-12.4") / "bin/nvcc", option, "-c", "k.cu", code=None)
    assert ids(explain(gpubuild, result.stdout + result.stderr)) == [cause]


@pytest.mark.parametrize(
    ("context", "sm", "cause", "advice"),
    [
        (
            "/usr/local/cuda-11.0/bin/nvcc",
            86,
            "toolkit-too-old-for-arch",
            "needs CUDA 11.1 or later, and this is CUDA 11.0",
        ),
        ("/usr/local/cuda-8.0/bin/nvcc", 70, "toolkit-too-old-for-arch", "needs CUDA 9.0"),
        (
            "C:\\CUDA\\v13.1\\bin\\nvcc",
            70,
            "arch-removed-from-toolkit",
            "gone from CUDA 13.0 on, and this is CUDA 13.1",
        ),
        ("nvcc -I/usr/local/cuda-12.4/include", 50, "arch-removed-from-toolkit", "gone from CUDA 13.0 on."),
        ("nvcc", 30, "arch-removed-from-toolkit", "gpubuild patch"),
    ],
)
def test_versions_decide_between_upgrading_and_dropping(gpubuild, context, sm, cause, advice):
    (finding,) = explain(gpubuild, f"{context}\nnvcc fatal : Unsupported gpu architecture 'compute_{sm}'\n")[
        "findings"
    ]
    assert finding["id"] == cause
    assert advice in finding["fix"]


def test_a_finding_has_its_place_its_evidence_and_who_is_at_fault(gpubuild):
    error = 'C:\\my src\\pool.cu(21): error: identifier "AT_CHECK" is undefined'
    (finding,) = explain(gpubuild, f"3>{error}\n3>ninja: build stopped\n".encode("utf-16"))["findings"]
    assert (finding["file"], finding["line"], finding["evidence"]) == ("C:\\my src\\pool.cu", 21, error)
    assert finding["fault"] == "source"


def test_an_unknown_cause_shows_the_first_real_error(gpubuild):
    log = """error: subprocess-exited-with-error
a.cpp:2:9: warning: format expects an argument
    2 | printf("error: no kernel image is available %d");
FAILED: a.o
a.cpp:7:1: error: expected ';'
a.cpp:9:1: error: expected '}'
error: command 'g++' failed with exit code 1
"""
    document = explain(gpubuild, log)
    assert (ids(document), document["first_error"]) == ([], "a.cpp:7:1: error: expected ';'")
    assert gpubuild("explain", "build.log").stdout.startswith("No known cause")


def test_a_cause_is_found_anywhere_in_a_large_log_of_any_bytes(gpubuild):
    chance = random.Random(6)
    error = b"\nnvcc fatal : Cannot find compiler 'cl.exe' in PATH\n"
    for size in (65536 - 20, 131072 - 30, 3_000_000):
        for filler in (b"x" * size, chance.randbytes(size), b"note: ok\n" * (size // 9)):
            (finding,) = explain(gpubuild, b"$ " + filler + error + filler)["findings"]
            assert "Cannot find compiler 'cl.exe' in PATH" in finding["evidence"]
            assert len(finding["evidence"]) < 2000


def test_a_pipe_an_empty_log_and_bad_names(gpubuild):
    piped = subprocess.run([PROGRAM, "explain", "-"], input=b"D8021", capture_output=True, check=True)
    assert b"[gcc-flag-passed-to-msvc]" in piped.stdout
    assert explain(gpubuild, "")["first_error"] is None
    assert "did you mean gcc-too-new?" in gpubuild("explain", "gcc-to-new", code=2).stderr
    assert "directory" in gpubuild("explain", gpubuild.folder, code=2).stderr


ERROR = 'k.cu(12): \x1b[01;31merror\x1b[m: identifier "THCudaCheck" is undefined\n'


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("1_build.txt", content)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("pack", "advice"),
    [
        (gzip.compress, "gzip -dc"),
        (zipped, "unzip -p"),
        (lzma.compress, "xz -dc"),
        (bz2.compress, "bzip2 -dc"),
        (lambda log: b"\x28\xb5\x2f\xfd" + log, "zstd -dc"),
        (zlib.compress, "is binary"),
        (lambda log: bytes(len(log)), "is binary"),
    ],
)
def test_what_is_no_text_is_refused_with_advice(gpubuild, pack, advice):
    packed = pack("".join(f"[{n}] {ERROR}" for n in range(100)).encode())
    (gpubuild.folder / "build.log").write_bytes(packed)
    assert advice in gpubuild.json("explain", "build.log", code=2)["error"]
    piped = subprocess.run([PROGRAM, "explain", "-"], input=packed, capture_output=True, check=False)
    assert (piped.returncode, advice in piped.stderr.decode()) == (2, True)


@pytest.mark.parametrize("output", [{"text": ["ok\n", ERROR]}, {"text": ERROR}, {"traceback": [ERROR]}])
def test_a_notebooks_output_is_read_and_its_code_is_not(gpubuild, output):
    cell = {"cell_type": "code", "source": ["# error: no kernel image is available"], "outputs": [output]}
    notebook = json.dumps({"cells": [cell]}, indent=1)
    (finding,) = explain(gpubuild, notebook)["findings"]
    assert (finding["id"], finding["file"], finding["line"]) == ("thc-removed", "k.cu", 12)
    write(gpubuild.folder / "cut.ipynb", notebook[:-20])
    assert "cut.ipynb" in gpubuild("explain", "cut.ipynb", code=2).stderr


def test_json_lines_are_read_with_the_text_among_them(gpubuild):
    first = json.dumps({"log": "ok\n", "stream": "stdout"}) + "\n"
    for second in (json.dumps({"log": ERROR}), ERROR):
        assert ids(explain(gpubuild, first + second)) == ["thc-removed"]


def test_a_password_is_not_quoted_wherever_the_line_is_cut(gpubuild):
    address = "https://me:QQQQQQQQQQQQ@example.com/x"
    for gap in range(250, 310, 5):
        filler = "." * gap
        document = explain(gpubuild, f"{address} {filler} error: D8021 {filler} {address}\n")
        assert "D8021" in document["first_error"]
        assert "Q" not in json.dumps(document)


def test_every_id_has_a_meaning_and_a_fix(gpubuild):
    findings = gpubuild.json("explain", "--list")["findings"]
    assert all(finding["message"] and finding["fix"] for finding in findings)
    assert {path.stem for path in (ROOT / "patches").glob("*.rule")} < {finding["id"] for finding in findings}
    assert "gpubuild patch" in gpubuild("explain", "at-check-removed").stdout


def test_the_findings_page_is_current(gpubuild):
    page = gpubuild.shell(sys.executable, "-B", ROOT / "scripts/findings_page.py", PROGRAM).stdout
    assert page == (ROOT / "docs/findings.md").read_text(), "run ./dev docs"


def test_a_failed_build_explains_itself(gpubuild, installed):
    write(gpubuild.folder / "p/k.cu", "#include <cutlass/cutlass.h>\n")
    options = ["--quick", "--python", "none", "--cuda", installed("cuda-12.4"), "--arch", "8.6"]
    document = gpubuild.json("build", "p", *options, "--", "nvcc", "-c", "k.cu", code=1)
    assert ids(document, "error") == ["third-party-headers-missing"]
