"""How `build` finds and drives a project's builds, and what `doctor` says that they lack."""

import os
import shlex
import shutil

import pytest
from driver import ids, write
from projects import FIND_CUDA, KERNEL, PLAIN_SETUP, detail, make_project, statuses

pytestmark = pytest.mark.usefixtures("wheels")

MAKEFILE = """GPU = 0
ifeq ($(GPU), 1)
COMPILE = nvcc -Xcompiler -fPIC $(EXTRA)
else
COMPILE = g++ -E -x c++
endif
libk.so: kernel.cu
\t$(COMPILE) -shared kernel.cu -o libk.so
"""


def finding(document, wanted):
    (found,) = [f for f in document["findings"] if f["id"] == wanted]
    return found


def test_make_gets_its_switch_and_the_targets_and_sees_them_change(gpubuild):
    write(gpubuild.folder / "p/Makefile", MAKEFILE)
    write(gpubuild.folder / "p/kernel.cu", KERNEL)
    for arch in ("8.6", "9.0"):
        document = gpubuild.json("build", "p", "--quick", "--arch", arch)
        assert detail(document, "verify") == f"device code for {arch} in libk.so"
    failed = gpubuild.json("build", "p", "--quick", "--option", "EXTRA=--no-such-flag", code=2)
    assert statuses(failed)["build"] == "failed"


def test_cmake_in_a_subfolder_gets_its_switch_and_the_targets(gpubuild):
    write(gpubuild.folder / "p/src/CMakeLists.txt", FIND_CUDA)
    write(gpubuild.folder / "p/src/kernel.cu", KERNEL)
    write(gpubuild.folder / "p/Makefile", "docs:\n\tfalse\n")
    for _ in range(2):
        document = gpubuild.json("build", "p", "--quick")
        assert detail(document, "verify") == "device code for 8.6+PTX in src/build-gpubuild/libk.so"


def test_every_nested_setup_script_is_built_though_one_fails(gpubuild):
    top = gpubuild.folder / "p"
    write(top / "setup.py", "raise SystemExit('compiles nothing')")
    make_project(top / "ops/a", PLAIN_SETUP.format(name="a"), "broken", "a")
    make_project(top / "tests/c", PLAIN_SETUP.format(name="c"), "broken", "c")
    # It has no folder for its package.
    make_project(top / "ops/b", PLAIN_SETUP.format(name="b").replace('packages=["b"], ', ""), name="unused")
    document = gpubuild.json("build", top, "--quick", code=1)
    assert detail(document, "build").startswith("1 of 2 built")
    assert finding(document, "build-failed")["message"].startswith("ops/a/setup.py")
    assert statuses(document)["verify"] == "passed"
    assert list(top.glob("ops/b/b/_core*.so"))


def test_a_project_that_compiles_on_import_is_patched_and_told_how_to_run(gpubuild):
    write(gpubuild.folder / "p/op.py", "from torch.utils.cpp_extension import load\nraise SystemExit(9)\n")
    source = write(gpubuild.folder / "p/op.cu", "void f() { AT_CHECK(true); }\n")
    document = gpubuild.json("build", "p", "--quick", "--arch", "9.0")
    command = f"gpubuild run --project {source.parent} --arch 9.0 -- python"
    assert finding(document, "compiles-on-import")["fix"].startswith(command)
    assert statuses(document)["build"] == "skipped"
    assert "TORCH_CHECK" in source.read_text()


def test_a_tree_without_a_build_is_refused(gpubuild):
    write(gpubuild.folder / "p/kernel.cu", KERNEL)
    write(gpubuild.folder / "p/compile.sh", "nvcc kernel.cu\n")
    assert "gpubuild build -- bash compile.sh" in gpubuild("build", "p", code=2).stderr


@pytest.mark.parametrize(("setup", "code"), [("ext_modules = ['deps/glm/include']", 1), ("ext_modules", 0)])
def test_an_empty_submodule_is_an_error_where_the_script_names_it(gpubuild, setup, code):
    project = make_project(gpubuild.folder / "p", setup)
    write(project / ".gitmodules", '\ufeff[submodule "glm"]\r\n\tpath = deps/glm\r\n')
    document = gpubuild.json("doctor", project, "--quick", code=code)
    assert "deps/glm" in finding(document, "third-party-headers-missing")["message"]
    write(project / "deps/glm/README", "")
    assert "third-party-headers-missing" not in ids(gpubuild.json("doctor", project, "--quick"))


def test_only_a_library_that_is_always_needed_is_missed(gpubuild):
    project = make_project(gpubuild.folder / "p", "ext_modules", "#if X\n#include <cutlass/a.h>\n#endif\n")
    assert "library-missing" not in ids(gpubuild.json("doctor", project, "--quick"))
    write(project / "kernel.cu", "\n#include <cutlass/a.h>\n")
    assert (
        "kernel.cu:2" in finding(gpubuild.json("doctor", project, "--quick"), "library-missing")["evidence"]
    )
    include = write(gpubuild.folder / "include/cutlass/cutlass.h", "").parents[1]
    assert "library-missing" not in ids(gpubuild.json("doctor", project, "--quick", CPATH=include))


def test_an_opencl_project_needs_its_llvm_and_no_toolkit(gpubuild):
    for name in ("include/cocl/cocl.h", "src/ir-to-opencl.cpp"):
        write(gpubuild.folder / "p" / name, "")
    llvm = gpubuild.folder / "llvm"
    write(llvm / "lib/clang/14.0.6/x", "")
    assert ids(gpubuild.json("doctor", "p", code=1, CLANG_HOME=llvm), "error") == ["library-missing"]
    write(llvm / "lib/clang/4.0.0/x", "")
    document = gpubuild.json("doctor", "p", CLANG_HOME=llvm, VIRTUAL_ENV="")
    assert document["toolchain"] is None
    assert "opencl-project" in ids(document)
    steps = statuses(gpubuild.json("setup", "p", CLANG_HOME=llvm, VIRTUAL_ENV=""))
    assert steps == {"detect": "passed", "env": "skipped", "patch": "passed", "smoke": "skipped"}


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        (
            {"THCUNN.lua": "", "lib/THCUNN/THCUNN.h": "", "x.cmake": "cuda_add_library(THCUNN a.cu)\n"},
            "lua-torch-on-windows",
        ),
        (
            {
                "caffe2/core/net_gpu.cc": "",
                "caffe2/utils/math.h": "",
                "cmake/Cuda.cmake": "set(CUDA_PROPAGATE_HOST_FLAGS OFF)\n",
            },
            "nvcc-runtime-flag-missing",
        ),
    ],
)
def test_a_recognised_tree_gets_its_profiles_rules(gpubuild, files, rule):
    for name, text in files.items():
        write(gpubuild.folder / "p" / name, text)
    document = gpubuild.json("patch", "p", "--target", "windows", "--cuda", "8.0", "--torch", "none")
    assert [edit["rule"] for edit in document["edits"]] == [rule]


def test_a_new_toolchain_remakes_compiled_files_and_none_of_the_users(gpubuild):
    makefile = """app: k.o
\tnvcc k.o -o app
k.o: k.cu config.h
\tnvcc -c k.cu
include Makefile.config
config.h: config.def.h
\tcp config.def.h config.h
Makefile.config:
\techo > Makefile.config
"""
    project = gpubuild.folder / "p"
    files = {"Makefile": makefile, "k.cu": KERNEL + "int main() {}\n", "config.def.h": ""}
    for name, text in (files | {"config.h": "// tuned", "Makefile.config": "# tuned"}).items():
        write(project / name, text)
    gpubuild("run", "--", "make", cwd=project)
    prebuilt = shutil.copy2(project / "app", project / "libprebuilt.so")
    os.link(prebuilt, project / "libprebuilt.so.1")
    time = prebuilt.stat().st_mtime_ns
    for arch in ("8.6", "9.0"):
        document = gpubuild.json("build", "p", "--quick", "--arch", arch)
        assert detail(document, "verify") == f"device code for {arch} in app"
    assert (project / "config.h").read_text() + (project / "Makefile.config").read_text() == "// tuned# tuned"
    assert prebuilt.stat().st_mtime_ns == time


@pytest.mark.parametrize(
    "makefile",
    [
        "OUT = app\n$(OUT):\n\tnvcc -DV=$(V) k.cu -o $@\n",
        "app: k.o\n\tnvcc k.o -o app\nk.o:\n\tnvcc -DV=$(V) -c k.cu\n",
        "app: ../k.co\n\tcp $< k.o && nvcc k.o -o app\n../k.co: k.cu\n\tnvcc -DV=$(V) -c $< -o $@\n",
        "app: done\n\tnvcc libk.a -o app\ndone: k.cu\n\tnvcc -DV=$(V) -lib $< -o libk.a && touch done\n",
    ],
    ids=["no-source", "object-without-source", "object-outside", "stamp"],
)
def test_another_option_leaves_nothing_stale(gpubuild, makefile):
    write(gpubuild.folder / "p/Makefile", makefile)
    source = write(gpubuild.folder / "p/k.cu", KERNEL + "int main() { return V; }\n")
    written = source.stat().st_mtime_ns
    gpubuild("run", "--", "make", "-C", "p", "V=1")
    for value in (2, 3):
        gpubuild("build", "p", "--quick", "--option", f"V={value}")
        gpubuild.shell("p/app", code=value)
    gpubuild("build", "p", "--quick", "--option", "V=typo", code=2)
    gpubuild.shell("p/app", code=3)
    assert source.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "Makefile",
            "all: tool libk.so\ntool: tool.c\n\tcc $< -o $@\nlibk.so: k.cu\n\tnvcc -shared -Xcompiler -fPIC $< -o $@\n",
        ),
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(p C CUDA)\nadd_executable(tool tool.c)\nadd_library(k SHARED k.cu)\n",
        ),
    ],
    ids=["make", "cmake"],
)
def test_a_later_build_judges_its_own_products_and_no_others(gpubuild, name, text):
    project = gpubuild.folder / "p"
    write(project / name, text)
    write(project / "k.cu", KERNEL)
    gpubuild("run", "--", "nvcc", "-arch=sm_100", "-lib", "k.cu", "-o", "libvendored.a", cwd=project)
    for code in (0, 1, None):
        if code is not None:
            write(project / "tool.c", f"int main() {{ return {code}; }}\n")
        verified = detail(gpubuild.json("build", "p", "--quick", "--arch", "9.0a"), "verify")
        assert verified.startswith("device code for 9.0a in ")
        assert verified.endswith("libk.so")
    assert ids(gpubuild.json("build", "p", "--quick", "--", "true", code=1), "error") == ["nothing-built"]


def test_code_for_one_chip_does_not_count_for_its_neighbour(gpubuild):
    write(gpubuild.folder / "p/k.cu", KERNEL)
    command = [
        "nvcc",
        "-gencode",
        "arch=compute_100a,code=[sm_100a,compute_100a]",
        "-lib",
        "k.cu",
        "-o",
        "k.a",
    ]
    document = gpubuild.json("build", "p", "--quick", "--arch", "10.3", "--", *command, code=1)
    assert ids(document, "error") == ["no-kernel-image"]


def test_a_library_that_is_not_linked_has_the_id_that_explain_gives(gpubuild):
    setup = PLAIN_SETUP.format(name="old").replace(', libraries=["cudart"]', "")
    document = gpubuild.json("build", make_project(gpubuild.folder / "p", setup), "--quick", code=1)
    log = write(gpubuild.folder / "log", finding(document, "cuda-library-not-linked")["evidence"])
    assert ids(gpubuild.json("explain", log)) == ["cuda-library-not-linked"]


def test_another_toolchain_changes_nothing_about_generated_text(gpubuild):
    makefile = """app: k.cu value.h tuned.h
\tnvcc k.cu -o app
value.h: value.c
\tcp $< $@
value.c: value.txt
\tcp $< $@
tuned.h: defaults.c
\tcp $< $@
"""
    source = '#include "value.h"\n#include "tuned.h"\n' + KERNEL + "int main() { return value + tuned; }\n"
    files = {
        "Makefile": makefile,
        "k.cu": source,
        "defaults.c": "int tuned = 0;",
        "value.c": "int value = 1;",
    }
    files |= {"value.txt": "int value = 2;", "tuned.h": "int tuned = 10;"}
    for second, (name, text) in enumerate(files.items(), 1_600_000_000):
        os.utime(write(gpubuild.folder / "p" / name, text), (second, second))
    gpubuild("build", "p", "--quick")
    gpubuild.shell("p/app", code=12)


def test_the_printed_undo_command_undoes(gpubuild):
    write(gpubuild.folder / "a p/Makefile", "app: k.cu\n\tnvcc k.cu -o app\n")
    source = write(gpubuild.folder / "a p/k.cu", text := KERNEL + "int main() { cudaThreadExit(); }\n")
    command = detail(gpubuild.json("build", "a p", "--quick"), "patch").split("`")[1]
    gpubuild(*shlex.split(command)[1:])
    assert source.read_text() == text


@pytest.mark.parametrize("text", ["a = " + "[" * 50_000, "a" + ".a" * 50_000 + " = 1"], ids=["list", "key"])
def test_a_pyproject_of_any_depth_is_survived(gpubuild, text):
    project = make_project(gpubuild.folder / "p", "import torch\n" + PLAIN_SETUP.format(name="old"))
    write(project / "pyproject.toml", text)
    assert gpubuild.json("doctor", project, "--quick")["ok"]


@pytest.mark.parametrize("version", [4, 6])
def test_a_possible_edit_is_made_only_if_the_compiler_fails_there(gpubuild, version):
    makefile = f"app: k.cu\n\tnvcc -DMY_CUDA_VERSION={version} k.cu -o app\n"
    write(gpubuild.folder / "p/Makefile", makefile)
    text = KERNEL + "int main() {\n#if MY_CUDA_VERSION > 5\n  cudaThreadExit();\n#endif\n}\n"
    source = write(gpubuild.folder / "p/k.cu", text)
    gpubuild("build", "p", "--quick")
    assert ("cudaDeviceReset" in source.read_text()) == (version == 6)


def test_a_scripts_possible_edit_is_made_if_the_log_names_its_cause(gpubuild):
    makefile = "CUDA_MAJOR = 13\nifneq ($(CUDA_MAJOR),8)\nF = -arch=sm_35\nendif\napp: k.cu\n\tnvcc $(F) k.cu -o app\n"
    write(gpubuild.folder / "p/Makefile", makefile)
    write(gpubuild.folder / "p/k.cu", KERNEL + "int main() {}\n")
    assert "1 more edit where the compiler asked" in detail(gpubuild.json("build", "p", "--quick"), "build")


def test_an_edit_that_breaks_a_file_is_taken_back(gpubuild):
    """The patcher cannot see that the name is given another meaning on the command line."""
    makefile = "WHAT = Exit\napp: k.cu\n\tnvcc '-DcudaThread$(WHAT)(x)=x' k.cu -o app\n"
    write(gpubuild.folder / "p/Makefile", makefile)
    source = write(gpubuild.folder / "p/k.cu", text := KERNEL + "int main() { return cudaThreadExit(7); }\n")
    assert finding(gpubuild.json("build", "p", "--quick"), "repair-taken-back")["file"] == "k.cu"
    assert source.read_text() == text
    gpubuild.shell("p/app", code=7)
