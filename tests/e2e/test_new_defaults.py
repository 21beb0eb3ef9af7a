"""On a machine whose defaults are GCC 16 and CMake 4.4, with Debian's gcc 12 beside them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import ids, script, write
from stand_ins import isolate

KERNEL = "__global__ void k() {}\n"
# Each exits with the major version of the compiler that built it.
CUDA_MAIN = KERNEL + "int main() { return __GNUC__; }\n"
CUDA_PART = KERNEL + "int cuda_compiler() { return __GNUC__; }\n"
CXX_23 = (
    '#include <print>\nint cuda_compiler();\nint main() { std::print("{} {}", __GNUC__, cuda_compiler()); }\n'
)
MODULE = """#include <Python.h>
#include <print>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", 0, -1, 0};
PyMODINIT_FUNC PyInit_m() { std::println("{}", 1.5); return PyModule_Create(&module); }
"""
SETUP = """from setuptools import setup, Extension
setup(name="m", ext_modules=[Extension("m", ["m.cpp"], extra_compile_args=["-std=c++23"])])
"""


def runtime_of(series):
    if series == 12:
        return Path("/usr/lib/x86_64-linux-gnu/libstdc++.so.6.0.30")
    return Path(
        subprocess.check_output(["g++", "-print-file-name=libstdc++.so.6"], text=True).strip()
    ).resolve()


@pytest.fixture(autouse=True)
def defaults(gpubuild):
    """./dev has put the new tools first on this process's PATH."""
    isolate(gpubuild)
    folder = gpubuild.folder / "new"
    folder.mkdir()
    for name in ("gcc", "g++", "cc", "c++", "cmake"):
        (folder / name).symlink_to(shutil.which(name))
    gpubuild.env["PATH"] = f"{folder}:/usr/bin:/bin"
    assert gpubuild.shell("g++", "-dumpversion").stdout.startswith("16")
    use_runtime(gpubuild, 16)
    return folder


def use_runtime(gpubuild, series):
    """Makes that gcc's libstdc++ the one that programs load."""
    folder = gpubuild.folder / "runtime"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in ("libstdc++.so", "libstdc++.so.6"):
        (folder / name).symlink_to(runtime_of(series))
    (folder / "libgcc_s.so.1").symlink_to(runtime_of(series).with_name("libgcc_s.so.1"))
    gpubuild.env["LD_LIBRARY_PATH"] = str(folder)
    return folder


@pytest.fixture
def old_cuda(installed):
    """13.0, which refuses gcc 16."""
    return next(installed("torch").glob("lib/*/site-packages/nvidia/cu13"))


@pytest.fixture
def new_cuda(installed):
    """13.5, which takes it."""
    return next(installed("cuda-newest").glob("lib/*/site-packages/nvidia/cu13"))


def project(gpubuild, files):
    for name, text in files.items():
        write(gpubuild.folder / "p" / name, text)
    return gpubuild.folder / "p"


def build(gpubuild, cuda, *options, python="none", **keywords):
    pins = ["--arch", "9.0", "--python", python, "--cuda", cuda]
    return gpubuild.json("build", "p", "--quick", *pins, *options, **keywords)


def cmake_lists(*lines):
    return "\n".join(["cmake_minimum_required(VERSION 3.28)", "project(p CXX CUDA)", *lines, ""])


@pytest.mark.parametrize(
    "makefile",
    [
        "app: k.cu\n\tnvcc -ccbin g++ -o app k.cu\n",
        "HOST_COMPILER ?= g++\napp: k.cu\n\tnvcc -ccbin $(HOST_COMPILER) -o app k.cu\n",
        "CXX := g++-5\napp: k.cu\n\tnvcc -ccbin $(CXX) -o app k.cu\n",
        "app: k.cu\n\tnvcc -ccbin $(CXX) -c k.cu\n\tnvcc -ccbin $(CXX) k.o -o app\n",
    ],
    ids=["literal", "samples", "pinned", "variable"],
)
def test_nvcc_gets_the_chosen_compiler_whatever_the_makefile_calls_it(gpubuild, old_cuda, makefile):
    folder = project(gpubuild, {"Makefile": makefile, "k.cu": CUDA_MAIN})
    document = build(gpubuild, old_cuda)
    assert "gcc 12.2.0 for nvcc and gcc 16" in document["steps"][0]["detail"]
    gpubuild.shell(folder / "app", code=12)


def test_a_bare_compiler_is_the_one_that_was_asked_for(gpubuild, new_cuda):
    makefile = "app: a.c b.cpp k.cu\n\tgcc -c a.c\n\tg++ -c b.cpp\n\tnvcc a.o b.o k.cu -o app\n"
    check = "#if __GNUC__ != 12\n#error another compiler\n#endif\n"
    folder = project(gpubuild, {"Makefile": makefile, "a.c": check, "b.cpp": check, "k.cu": CUDA_MAIN})
    build(gpubuild, new_cuda, "--host-compiler", "12")
    gpubuild.shell(folder / "app", code=12)


def test_a_compiler_that_itself_calls_gxx_does_not_call_itself(gpubuild, new_cuda):
    wrapper = script(gpubuild.folder / "mpi/mpicxx", 'exec g++ -DWRAPPED "$@"')
    write(gpubuild.folder / "a.cpp", "#ifndef WRAPPED\n#error\n#endif\n")
    options = ["--cuda", new_cuda, "--python", "none", "--host-compiler", wrapper]
    gpubuild("run", *options, "--", "timeout", "60", "g++", "-c", "a.cpp")


@pytest.mark.parametrize("wrapping", ["env NVCC_CCBIN=/usr/bin/g++ {nvcc}", "{nvcc} -ccbin /usr/bin/g++"])
def test_an_nvcc_that_is_a_wrapper_does_not_choose_the_compiler(gpubuild, new_cuda, wrapping):
    cuda = gpubuild.folder / "cuda"
    gpubuild.shell("cp", "-as", new_cuda, cuda)
    (cuda / "bin/nvcc").unlink()
    script(cuda / "bin/nvcc", f'exec {wrapping.format(nvcc=new_cuda / "bin/nvcc")} "$@"')
    folder = project(gpubuild, {"Makefile": "app: k.cu\n\tnvcc -o app k.cu\n", "k.cu": CUDA_MAIN})
    build(gpubuild, cuda)
    gpubuild.shell(folder / "app", code=16)


@pytest.mark.parametrize(
    ("name", "text", "program"),
    [
        (
            "CMakeLists.txt",
            cmake_lists(
                "set(CMAKE_CXX_STANDARD 23)",
                "set(CMAKE_CUDA_STANDARD 20)",
                "add_executable(app main.cpp k.cu)",
            ),
            "build-gpubuild/app",
        ),
        (
            "Makefile",
            "app:\n\t$(CXX) -std=c++23 -c main.cpp\n\tnvcc -c k.cu\n\t$(CXX) main.o k.o -lcudart -o app\n",
            "app",
        ),
        ("Makefile", "app:\n\tg++ -std=c++23 -c main.cpp\n\tnvcc main.o k.cu -o app\n", "app"),
    ],
    ids=["cmake", "make", "nvcc-links"],
)
def test_only_nvcc_gets_the_old_compiler(gpubuild, old_cuda, name, text, program):
    folder = project(gpubuild, {name: text, "main.cpp": CXX_23, "k.cu": CUDA_PART})
    build(gpubuild, old_cuda)
    assert gpubuild("run", "--cuda", old_cuda, "--", folder / program).stdout == "16 12"


def test_cmake_links_a_cuda_program_with_the_newer_compiler(gpubuild, old_cuda):
    lines = [
        "add_library(p SHARED p.cpp)",
        "target_compile_options(p PRIVATE -std=c++23)",
        "add_executable(app k.cu)",
    ]
    files = {
        "p.cpp": '#include <print>\nvoid say() { std::print("{}", 1.5); }\n',
        "k.cu": KERNEL + "void say();\nint main() { say(); }\n",
    }
    folder = project(
        gpubuild, files | {"CMakeLists.txt": cmake_lists(*lines, "target_link_libraries(app p)")}
    )
    build(gpubuild, old_cuda)
    assert gpubuild.shell(folder / "build-gpubuild/app").stdout == "1.5"


def test_ccache_notices_a_compiler_that_changed_behind_the_scripts(gpubuild, new_cuda):
    write(gpubuild.folder / "a.cpp", "int main() { return __GNUC__; }\n")
    for series, real in ((12, "/usr/bin/g++"), (16, shutil.which("g++"))):
        compiler = script(gpubuild.folder / "other/g++", f'exec {real} "$@"')
        script(compiler.with_name("gcc"), f'exec {real} "$@"')
        options = ["--cuda", new_cuda, "--host-compiler", compiler]
        gpubuild("run", *options, "--", "sh", "-c", "ccache g++ -c a.cpp && g++ a.o && ./a.out", code=series)


def test_the_settings_for_two_compilers_change_nothing_the_second_time(gpubuild, old_cuda):
    first = gpubuild.json("env", "--cuda", old_cuda)["variables"]
    second = gpubuild.json("env", "--cuda", old_cuda, **first)
    assert second["variables"] == first
    assert "gcc-too-new" not in ids(second, "warning")
    toolchain = gpubuild.json("doctor", "--cuda", old_cuda, **first)["toolchain"]
    assert [toolchain[name]["version"][:2] for name in ("host_compiler", "cxx_compiler")] == ["12", "16"]


def test_source_that_only_the_old_compiler_takes_is_built_with_it(gpubuild, old_cuda):
    makefile = "app: old.o k.cu\n\tnvcc $^ -o app\nold.o: old.c\n\t$(CC) -c old.c\n"
    folder = project(gpubuild, {"Makefile": makefile, "old.c": "typedef int bool;\n", "k.cu": CUDA_MAIN})
    assert "all with gcc 12.2.0, since gcc 16" in build(gpubuild, old_cuda)["steps"][2]["detail"]
    made = (folder / "app").stat().st_mtime_ns
    build(gpubuild, old_cuda)
    assert (folder / "app").stat().st_mtime_ns == made
    write(folder / "old.c", "typo")
    pins = ["--arch", "9.0", "--python", "none", "--cuda", old_cuda]
    assert "building again with gcc" not in gpubuild("build", "p", "--quick", *pins, code=2).stderr
    assert (folder / "app").stat().st_mtime_ns == made


def test_when_neither_compiler_works_the_error_is_that_of_the_users_own(gpubuild, old_cuda):
    makefile = "app:\n\t$(CXX) -std=c++23 -c main.cpp\n\tnvcc main.o k.cu -o app\n"
    project(gpubuild, {"Makefile": makefile, "main.cpp": "#include <print>\nint x = typo;\n", "k.cu": KERNEL})
    assert "typo" in build(gpubuild, old_cuda, code=2)["findings"][-1]["evidence"]


def test_cmake_builds_modules_and_hears_no_deprecated_option(gpubuild, new_cuda):
    lists = cmake_lists(
        "set(CMAKE_CXX_STANDARD 20)",
        "add_executable(app main.cpp k.cu)",
        "target_sources(app PRIVATE FILE_SET CXX_MODULES FILES m.cppm)",
    )
    files = {
        "m.cppm": "export module m;\nexport int f() { return 7; }\n",
        "main.cpp": "import m;\nint main() { return f(); }\n",
    }
    folder = project(gpubuild, files | {"CMakeLists.txt": lists, "k.cu": KERNEL})
    build(gpubuild, new_cuda)
    gpubuild.shell(folder / "build-gpubuild/app", code=7)
    assert "deprecated" not in (folder / ".gpubuild/build.log").read_text()


def test_cmakes_refusal_of_modules_is_explained(gpubuild, new_cuda):
    lists = cmake_lists(
        "set(CMAKE_CXX_STANDARD 20)",
        "add_library(m k.cu)",
        "target_sources(m PUBLIC FILE_SET CXX_MODULES FILES m.cppm)",
    )
    project(gpubuild, {"CMakeLists.txt": lists, "k.cu": KERNEL, "m.cppm": "export module m;\n"})
    assert ids(build(gpubuild, new_cuda, code=1, CMAKE_GENERATOR="Unix Makefiles"), "error") == [
        "ninja-missing"
    ]


@pytest.mark.parametrize("compiler", ["12", "16"])
def test_pruning_keeps_the_functions_that_the_library_defines_as_friends(gpubuild, new_cuda, compiler):
    source = """#include <iostream>
#include <regex>
#include <variant>
std::variant<int, float> value = 7;
extern "C" int get(const char* pattern) { return std::get<int>(value) + std::regex_match("a", std::regex(pattern)); }
"""
    makefile = "libv.so:\n\t$(CXX) -fPIC -c v.cpp\n\tnvcc -shared -Xcompiler -fPIC v.o k.cu -o $@\n"
    folder = project(gpubuild, {"Makefile": makefile, "v.cpp": source, "k.cu": KERNEL})
    assert (
        "1 file compiled the fast way"
        in build(gpubuild, new_cuda, "--host-compiler", compiler)["steps"][2]["detail"]
    )
    code = f"import ctypes; print(ctypes.CDLL('{folder}/libv.so').get(b'a'))"
    assert gpubuild.shell("python3", "-c", code).stdout == "8\n"


def test_reflection_sees_the_whole_program(gpubuild, new_cuda):
    source = """#include <cstdio>
#include <meta>
#include <numbers>
constexpr auto count = std::meta::members_of(^^std::numbers, std::meta::access_context::current()).size();
int main() { std::printf("%zu", count); }
"""
    makefile = "app:\n\t$(CXX) -std=c++26 -freflection -c main.cpp\n\tnvcc main.o k.cu -o app\n"
    folder = project(gpubuild, {"Makefile": makefile, "main.cpp": source, "k.cu": KERNEL})
    build(gpubuild, new_cuda)
    gpubuild.shell("g++", "-std=c++26", "-freflection", "p/main.cpp", "-o", "plain")
    assert gpubuild.shell(folder / "app").stdout == gpubuild.shell("./plain").stdout


@pytest.mark.parametrize("links_to_it", [False, True])
def test_an_old_runtime_is_foreseen_and_named(gpubuild, installed, new_cuda, links_to_it):
    project(gpubuild, {"setup.py": SETUP, "m.cpp": MODULE})
    old = use_runtime(gpubuild, 12)
    # The rpath is for a compiler that would otherwise name its own library.
    flags = f"-Wl,--enable-new-dtags -L{old}" if links_to_it else "-Wl,--enable-new-dtags"
    document = build(gpubuild, new_cuda, python=installed("torch"), code=1, LDFLAGS=flags)
    assert "libstdcxx-too-old" in ids(document, "warning")
    assert ids(document, "error") == ["libstdcxx-too-old"]


@pytest.mark.parametrize(("number", "warns"), [(30, True), (34, True), (36, False), (40, False)])
def test_a_python_environments_own_runtime_is_judged(gpubuild, new_cuda, number, warns):
    project(gpubuild, {"setup.py": SETUP, "m.cpp": MODULE})
    gpubuild.shell("python3", "-m", "venv", "--without-pip", "env")
    library = write(gpubuild.folder / f"env/lib/libstdc++.so.6.0.{number}", "")
    library.with_name("libstdc++.so.6").symlink_to(library.name)
    document = gpubuild.json("doctor", "p", "--quick", "--cuda", new_cuda, "--python", "env", code=None)
    assert ("libstdcxx-too-old" in ids(document)) == warns


@pytest.mark.parametrize(("runtime", "series"), [(16, "15"), (12, "12")])
def test_fix_installs_the_newest_gcc_whose_programs_load(gpubuild, defaults, old_cuda, runtime, series):
    for name in ("gcc", "g++"):
        os.remove(gpubuild.folder / "system/usr/bin" / name)
    script(defaults / "micromamba", "exit 1")
    use_runtime(gpubuild, runtime)
    said = gpubuild("fix", "--arch", "9.0", code=None, PATH=f"{old_cuda}/bin:{defaults}")
    assert set(re.findall(r"gxx=(\d+)", said.stdout + said.stderr)) >= {series}
    assert "gxx=11" not in said.stdout + said.stderr
