"""Real programs with the settings: Windows' CPython and setuptools, NVIDIA's nvcc.exe, and PowerShell."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest
from layouts import cl
from wine import MINGW, PROGRAM

EXTENSION = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "answer", "42"};
PyMODINIT_FUNC PyInit_answer(void) { return PyModule_Create(&module); }
"""
SETUP = "from setuptools import Extension, setup\nsetup(name='answer', ext_modules=[Extension('answer', ['answer.c'])])\n"


@pytest.fixture
def python(pc, installed):
    """conda's Windows CPython in C:\\Python, on PATH."""
    source, home = installed("windows-python"), pc.path(r"C:\Python")
    # Wine lacks a function that _wmi calls, and conda on Linux puts pure packages where Linux wants them.
    shutil.copytree(source, home, ignore=lambda folder, _: ["_wmi.pyd", "lib", "test", "idlelib"])
    shutil.copytree(source / "lib/python3.12/site-packages", home / "Lib/site-packages", dirs_exist_ok=True)
    pc.env["WINEPATH"] = r"C:\Python;C:\Python\Library\bin"
    return r"C:\Python\python.exe"


def with_mingw(pc, arguments):
    """Does what cl.exe or link.exe was asked to."""

    def local(path):
        return str(pc.path(path)) if path[1:2] == ":" else path.replace("\\", "/")

    def values(option):
        return [local(word.removeprefix(option)) for word in arguments if word.startswith(option)]

    if "/c" in arguments:
        includes = [f"-I{folder}" for folder in values("-I")]
        words = ["-c", "-DMS_WIN64", *includes, *values("/Tc"), "-o", *values("/Fo")]
    else:
        objects = [local(word) for word in arguments if word.endswith(".obj")]
        folders = [f"-L{folder}" for folder in values("/LIBPATH:")]
        words = ["-shared", *objects, *folders, "-lpython312", "-o", *values("/OUT:")]
    return subprocess.run([MINGW, *words], cwd=pc.path(r"C:\work"), check=False).returncode


@contextmanager
def answering(pc, programs, answer):
    """The stand-ins hand their arguments to `answer`, which gives the exit code. Yields the list of calls."""
    calls, done = [], threading.Event()

    def serve():
        while not done.wait(0.01):
            for program in programs:
                request, reply = pc.path(program + ".request"), pc.path(program + ".reply")
                if request.exists() and (text := request.read_text()).endswith("\n\n"):
                    request.unlink()
                    calls.append(text.splitlines()[:-1])
                    pc.write(program + ".draft", str(min(answer(calls[-1]), 9))).rename(reply)

    for program in programs:
        pc.write(program + ".forward")
    server = threading.Thread(target=serve)
    server.start()
    try:
        yield calls
    finally:
        done.set()
        server.join()


@pytest.mark.parametrize("way", ["cmd", "run", "build"])
def test_setuptools_builds_an_extension_only_with_the_settings(pc, python, way):
    compiler = cl(pc.usual(), "14.38.33130")
    pc.write(r"C:\work\answer.c", EXTENSION)
    pc.write(r"C:\work\setup.py", SETUP)
    build = ["python", "setup.py", "build_ext", "--inplace"]
    tools = [compiler, compiler.replace("cl.exe", "link.exe")]
    with answering(pc, tools, lambda arguments: with_mingw(pc, arguments)) as calls:
        if way == "cmd":
            pc.run(python, *build[1:], code=1)
            assert calls == []
            assert pc.cmd(f"{PROGRAM} env -q > cuda.bat", "call cuda.bat", " ".join(build))["STATUS"] == "0"
        elif way == "run":
            pc.gpubuild("run", "--", *build)
        else:
            pc.write(pc.cuda("11.8") + r"\bin\nvcc.exe.builds")
            steps = pc.json("build", ".")["steps"]
            assert {step["status"] for step in steps} == {"passed"}, steps
    assert any(word.endswith(r"14.38.33130\include") for word in calls[0])
    assert pc.run(python, "-c", "import answer; print(answer.__doc__)").stdout == b"42\r\n"


def test_nvidias_wheels_are_read_and_their_nvcc_takes_the_settings(pc, python, installed):
    shutil.copytree(installed("windows-cuda"), pc.path(r"C:\Python\Lib\site-packages"), dirs_exist_ok=True)
    pc.sdk()
    root = pc.studio("18.0", "14.50.35717", "14.44.35207")
    machine = pc.json("detect")
    assert machine["python"]["version"].startswith("3.12.")
    assert machine["python"]["has_headers"]
    (toolkit,) = machine["toolkits"]
    assert (toolkit["version"], toolkit["layout"], toolkit["problem"]) == ("13.0.88", "wheel", "")
    assert (toolkit["limits"]["min_msvc"], toolkit["limits"]["max_msvc"]) == (1920, 1949)
    assert {"7.5", "12.0"} <= set(toolkit["archs"])
    assert toolkit["dll_dir"].endswith(r"cu13\bin\x86_64")

    pc.write(r"C:\work\x.cu")
    alone = pc.run(toolkit["nvcc"], "-c", "x.cu", code=1)
    assert b"Cannot find compiler 'cl.exe'" in alone.stdout + alone.stderr
    pc.env["NVCC_APPEND_FLAGS"] = "-Xcompiler=/Zc:preprocessor"
    compiler = cl(root, "14.44.35207")

    def preprocess(arguments):
        """nvcc asks its host compiler which one it is."""
        macros = [
            "-undef",
            "-D_MSC_VER=1944",
            "-D_MSC_FULL_VER=194435207",
            "-D_M_X64",
            "-D_WIN32",
            "-D_WIN64",
        ]
        pc.write(
            compiler + ".out", subprocess.check_output([MINGW, "-xc", "-E", *macros, pc.path(arguments[-1])])
        )
        return 0

    with answering(pc, [compiler], preprocess) as calls:
        plan = pc.gpubuild("run", "--", "nvcc", "--dryrun", "-c", "x.cu")
    assert calls
    assert b"/Zc:preprocessor" in plan.stdout + plan.stderr
    assert b"vcvars" not in plan.stdout + plan.stderr


def test_powershell_gets_every_value_back(pc, installed, tmp_path):
    pc.usual()
    awkward = [
        "it's",
        "‘a’ ‚b‛ “c”",
        '"$env:OS" $(exit 1) `n',
        "é日本😀 100% %41",
        "a\r\nb\tc",
        " ; # @(x) \\",
    ]
    profile = {"name": "p", "variables": {f"VALUE{i}": value for i, value in enumerate(awkward)}}
    pc.write(r"C:\work\p.json", json.dumps(profile))
    pc.gpubuild("env", "--profile", "p.json", "--shell", "powershell", "--output", "cuda.ps1")
    script = pc.path(r"C:\work\cuda.ps1")
    assert script.read_bytes().isascii()
    wanted = pc.json("env", "--profile", "p.json")["variables"]
    assert profile["variables"].items() <= wanted.items()
    for load in (f". '{script}'", f"Get-Content '{script}' | Out-String | Invoke-Expression"):
        dump = "[Environment]::GetEnvironmentVariables() | ConvertTo-Json -EscapeHandling EscapeNonAscii"
        output = subprocess.check_output(
            [installed("powershell") / "bin/pwsh", "-NoProfile", "-Command", f"{load}; {dump}"],
            env={
                "HOME": str(tmp_path),
                "PATH": f"{installed('powershell')}/bin:/usr/bin:/bin",
                "POWERSHELL_TELEMETRY_OPTOUT": "1",
                "POWERSHELL_UPDATECHECK": "Off",
                "DOTNET_ROOT": str(installed("powershell") / "lib/dotnet"),
            },
        )
        assert wanted.items() <= json.loads(output).items()
