"""When `build` passes, what was asked for exists, is today's, and loads."""

import contextlib
import os
import pty
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import PROGRAM, ids, script, write
from projects import KERNEL, MODULE, PLAIN_SETUP, assert_ends, detail, make_project

pytestmark = pytest.mark.usefixtures("wheels")

PRINTER = '#include <cstdio>\n#include "v.h"\n__global__ void k(int* p) { *p = 1; }\nint main() { printf("%d", V); }\n'
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\n"
LIBRARY = "nvcc -arch=sm_86 -shared -Xcompiler -fPIC"


def project(gpubuild, files):
    for name, text in files.items():
        write(gpubuild.folder / "p" / name, text)
    return gpubuild.folder / "p"


def build(gpubuild, *arguments, **options):
    return gpubuild.json("build", "p", "--quick", *arguments, **options)


def by_script(gpubuild, **options):
    return build(gpubuild, "--", "sh", "make.sh", **options)


def test_make_sees_a_variable_and_a_header_that_no_rule_names(gpubuild):
    rules = (
        "EXTRA ?= 0\napp: k.o\n\tnvcc k.o -o app\nk.o: k.cu\n\tnvcc -I../outside -DEXTRA=$(EXTRA) -c k.cu\n"
    )
    folder = project(gpubuild, {"Makefile": rules, "k.cu": PRINTER})
    header = write(gpubuild.folder / "outside/v.h", "#define V 10 + EXTRA\n")

    def result(**variables):
        build(gpubuild, **variables)
        return gpubuild.shell(folder / "app").stdout

    assert result() == "10"
    built = (folder / "app").stat().st_mtime_ns
    assert result(UNRELATED="1") == "10"
    assert (folder / "app").stat().st_mtime_ns == built
    assert result(EXTRA="1") == "11"
    header.write_text("#define V 20 + EXTRA\n")
    assert result(EXTRA="1") == "21"


def test_a_generated_file_that_the_user_edited_is_kept_when_make_writes_it_again(gpubuild):
    rules = "app: k.cu v.h\n\tnvcc k.cu -o app\nv.h: gen\n\t./gen > v.h\ngen: gen.c\n\tgcc gen.c -o gen\n"
    generator = '#include <stdio.h>\nint main() { puts("#define V 1"); }\n'
    folder = project(gpubuild, {"Makefile": rules, "k.cu": PRINTER, "gen.c": generator})
    build(gpubuild)
    write(folder / "v.h", "#define V 64\n")
    said = gpubuild("build", "p", "--quick").stderr
    assert "64" in Path(said.partition("the earlier one is ")[2].splitlines()[0]).read_text()


@pytest.mark.parametrize(
    ("files", "changed", "program"),
    [
        (
            {"Makefile": "app: k.cu\n\tnvcc -I../common k.cu -o app\n"},
            {"../common/v.h": "#define V @"},
            "app",
        ),
        (
            {
                "Makefile": "include ../flags.mk\n../bin/app: k.cu\n\tmkdir -p ../bin; nvcc $(F) k.cu -o $@\n",
                "v.h": "",
            },
            {"../flags.mk": "F = -DV=@"},
            "../bin/app",
        ),
        (
            {
                "Makefile": "-include n.mk\n.out/app: v.h\n\tmkdir -p .out; nvcc k.cu -o $@\nv.h:\n\techo '#define V $(N)' > $@\n"
            },
            {"n.mk": "N = @"},
            ".out/app",
        ),
        (
            {
                "Makefile": "app: stamp\n\tnvcc dep/k.o -o app\nstamp:\n\tmkdir -p dep && $(MAKE) -f dep.mk && touch $@\n",
                "dep.mk": "dep/k.o: k.cu\n\tnvcc -c k.cu -o $@\n",
            },
            {"v.h": "#define V @"},
            "app",
        ),
        (
            {
                "CMakeLists.txt": CMAKE
                + "include(../n.cmake)\nadd_executable(app k.cu)\nadd_definitions(-DV=${N})\n",
                "v.h": "",
            },
            {"../n.cmake": 'set(N @ CACHE STRING "")'},
            "build-gpubuild/app",
        ),
        (
            {
                "CMakeLists.txt": CMAKE
                + "add_custom_command(OUTPUT v.h COMMAND sh ${CMAKE_SOURCE_DIR}/gen.sh)\n"
                + "add_executable(app k.cu v.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n"
            },
            {"gen.sh": "echo '#define V @' > v.h"},
            "build-gpubuild/app",
        ),
    ],
)
def test_a_change_that_the_build_tool_misses_reaches_the_program(gpubuild, files, changed, program):
    for number in "12":
        edits = {name: text.replace("@", number) + "\n" for name, text in changed.items()}
        folder = project(gpubuild, edits | (files | {"k.cu": PRINTER} if number == "1" else {}))
        build(gpubuild)
        assert gpubuild.shell(folder / program).stdout == number


def test_a_file_of_the_users_that_a_sub_make_writes_again_is_kept(gpubuild):
    rules = "all: run.cfg\napp: k.cu\n\tnvcc k.cu -o app\n%.cfg: app\n\t./app > $@\n"
    files = {
        "Makefile": "all:\n\t$(MAKE) -C s # nvcc\ninclude s/none.mk\n",
        "s/none.mk": "",
        "s/Makefile": rules,
    }
    folder = project(gpubuild, files | {"s/k.cu": PRINTER, "s/v.h": "#define V 1\n", "s/run.cfg": "tuned"})
    build(gpubuild)
    assert [path.read_text() for path in folder.glob(".gpubuild/replaced/*")] == ["tuned"]


def test_an_archive_loses_the_member_of_a_removed_source(gpubuild):
    rules = "libk.a: $(patsubst %.cu,%.o,$(wildcard *.cu))\n\tar rcs $@ $^\n%.o: %.cu\n\tnvcc -c $<\n"
    folder = project(gpubuild, {"Makefile": rules, "old.cu": KERNEL})
    build(gpubuild)
    (folder / "old.cu").rename(folder / "new.cu")
    build(gpubuild)
    assert gpubuild.shell("ar", "t", folder / "libk.a").stdout == "new.o\n"


def test_make_keeps_a_prebuilt_library_and_its_own_order(gpubuild):
    rules = (
        "all: slow app\nslow:\n\tsleep 3; mkdir bin\napp: k.cu libv.a\n\ttest -d bin\n\tnvcc k.cu -o app\n"
    )
    rules += "libv.a:\n\tgzip -dc /nowhere/libv.gz > $@\n"
    files = {
        "Makefile": rules.replace("mkdir bin", "mkdir -p bin"),
        "libv.a": "!<arch>\n",
        "v.h": "#define V 1\n",
    }
    folder = project(gpubuild, files | {"k.cu": PRINTER})
    assert "building again" not in gpubuild("build", "p", "--quick", "-j", "2").stderr
    assert (folder / "libv.a").read_text() == "!<arch>\n"


def test_an_object_from_before_its_header_is_no_pass(gpubuild):
    rules = "app: k.o b.o\n\tnvcc $^ -o app\n%.o: %.cu\n\tnvcc -arch=sm_86 -c $<\n"
    folder = project(gpubuild, {"Makefile": rules, "k.cu": PRINTER, "b.cu": KERNEL, "v.h": "#define V 1\n"})
    build(gpubuild, "--", "make")
    project(gpubuild, {"v.h": "#define V 2\n", "b.cu": KERNEL + "\n"})
    assert ids(build(gpubuild, "--", "make", code=1), "error") == ["product-is-stale"]
    (folder / "k.o").unlink()
    build(gpubuild, "--", "make")


@pytest.mark.parametrize(
    ("flags", "errors"), [("-ptx -o k.ptx", []), ("-cubin -arch=sm_90 -o k.cubin", ["no-kernel-image"])]
)
def test_device_code_in_a_file_of_its_own_counts(gpubuild, flags, errors):
    project(
        gpubuild, {"k.cu": KERNEL, "m.c": "int main() {}", "make.sh": f"nvcc {flags} k.cu; gcc m.c -o app\n"}
    )
    assert ids(by_script(gpubuild, code=len(errors)), "error") == errors


@pytest.mark.parametrize(
    ("line", "errors"),
    [
        ("all: app\n\tfor d in x; do $(MAKE) missing; true; done", ["part-not-built"]),
        ("HAS := $(shell gcc -c probe.c && echo yes)", []),
    ],
)
def test_a_failed_make_within_make_is_no_pass_but_a_failed_probe_is(gpubuild, line, errors):
    rules = line + "\napp: k.cu\n\tnvcc k.cu -o app\n"
    project(
        gpubuild, {"Makefile": rules, "k.cu": PRINTER, "v.h": "#define V 1\n", "probe.c": "#include <no.h>\n"}
    )
    assert ids(build(gpubuild, code=len(errors)), "error") == errors


def test_only_what_the_script_tests_is_a_switch_and_only_what_reaches_nvcc_an_architecture(gpubuild):
    rules = "GPU = 0\nNUM_SMS = 108\napp: k.cu\n\tnvcc -DV=$(NUM_SMS)$(GPU) k.cu -o app\n"
    folder = project(gpubuild, {"Makefile": rules, "k.cu": PRINTER, "v.h": ""})
    build(gpubuild)
    assert gpubuild.shell(folder / "app").stdout == "1080"


def test_the_settings_force_cuda_as_build_does(gpubuild):
    assert gpubuild.json("env")["variables"]["FORCE_CUDA"] == "1"


def test_cmake_keeps_the_toolkit_in_runpath(gpubuild):
    lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\nset(CUDA_USE_STATIC_CUDA_RUNTIME OFF CACHE BOOL x)\n"
    lists += "find_package(CUDA REQUIRED)\ncuda_add_executable(app k.cu)\n"
    source = KERNEL + "int main() { int v; return cudaRuntimeGetVersion(&v); }\n"
    folder = project(gpubuild, {"CMakeLists.txt": lists, "k.cu": source})
    build(gpubuild)
    assert "RUNPATH" in gpubuild.shell("readelf", "-d", folder / "build-gpubuild/app").stdout


@pytest.mark.parametrize("place", ["home", "work"])
def test_a_folder_of_projects_is_refused(gpubuild, place):
    for name in ("thesis", "downloads/stranger"):
        write(gpubuild.folder / place / name / "Makefile", "all:\n\ttouch ran # nvcc k.cu\n")
        write(gpubuild.folder / place / name / "k.cu", "int main() { cudaThreadSynchronize(); }")
        (gpubuild.folder / place / name / ".git").mkdir()
    assert "is no project" in gpubuild("build", place, code=2).stderr
    assert not [*gpubuild.folder.rglob("ran"), *gpubuild.folder.rglob(".gpubuild")]


def test_a_failure_that_the_script_hides_is_no_pass(gpubuild):
    folder = project(gpubuild, {"k.cu": KERNEL, "make.sh": f"{LIBRARY} k.cu -o libk.so\ntrue\n"})
    by_script(gpubuild)
    write(folder / "k.cu", KERNEL + "broken\n")
    assert ids(by_script(gpubuild, code=1), "error") == ["part-not-built"]


def test_a_product_from_before_its_source_is_no_pass(gpubuild):
    steps = f"for n in a b; do test -f lib$n.so || {LIBRARY} $n.cu -o lib$n.so; done\n"
    folder = project(
        gpubuild, {"a.cu": '#include "v.h"\n' + KERNEL, "b.cu": KERNEL, "v.h": "", "make.sh": steps}
    )
    by_script(gpubuild)
    by_script(gpubuild)
    write(folder / "v.h", "#define V\n")
    for _ in range(2):
        errors = [f for f in by_script(gpubuild, code=1)["findings"] if f["severity"] == "error"]
        assert [(f["id"], f["file"]) for f in errors] == [("product-is-stale", "liba.so")]
    (folder / "liba.so").unlink()
    by_script(gpubuild)


def test_an_optional_extension_that_failed_is_no_pass(gpubuild):
    setup = PLAIN_SETUP.format(name="old").replace(
        "[core]", '[core, Extension("extra", ["x.cpp"], optional=True)]'
    )
    write(make_project(gpubuild.folder / "p", setup) / "x.cpp", "broken")
    assert ids(build(gpubuild, code=1), "error") == ["part-not-built"]


@pytest.mark.parametrize(
    ("first", "second", "target", "found"),
    [
        ("-gencode arch=compute_75,code=sm_75", "-arch=sm_86", "8.6", ("no-kernel-image", "error")),
        ("-arch=sm_90", "-arch=sm_90", "9.0a", ("no-kernel-image", "error")),
        ("-gencode arch=compute_90a,code=sm_90a", "-arch=sm_86", "8.6", ("no-kernel-image", "warning")),
        ("-arch=sm_75", "-arch=sm_86", "8.6", ("runs-from-older-ptx", "warning")),
        ("-arch=sm_86 -Xfatbin -compress-all", "-arch=sm_86 -Xfatbin -compress-all", "8.6", None),
    ],
)
def test_every_cuda_file_needs_code_for_the_target(gpubuild, first, second, target, found):
    steps = f"nvcc {first} -c a.cu && nvcc {second} -c b.cu && nvcc -Xfatbin -compress-all a.o b.o -o app\n"
    project(gpubuild, {"a.cu": KERNEL, "b.cu": PRINTER, "v.h": "#define V 1\n", "make.sh": steps})
    document = build(gpubuild, "--arch", target, "--", "sh", "make.sh", code=None)
    findings = [(f["id"], f["severity"]) for f in document["findings"] if f.get("file") == "app"]
    assert findings == ([found] if found else [])


def test_a_library_that_failed_is_judged_again_when_another_changes(gpubuild):
    lists = CMAKE + "add_library(a SHARED a.cu)\nadd_library(b SHARED b.cu)\n"
    lists += "set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 90-real)\n"
    folder = project(gpubuild, {"CMakeLists.txt": lists, "a.cu": KERNEL, "b.cu": KERNEL})
    for edit in ("", "// edited\n"):
        write(folder / "b.cu", KERNEL + edit)
        assert ids(build(gpubuild, "--no-patch", code=1), "error") == ["no-kernel-image"]


@pytest.mark.parametrize(
    ("symbol", "more", "errors"),
    [
        ("left_out", "", ["module-does-not-load"]),
        ("PyramidDown", "", ["module-does-not-load"]),
        ("lua_gettop", "", []),
        ("cuInit", "", []),
        ("given", "echo 'void given() {} int f(); int main() { f(); }' | gcc -xc - -L. -lk -o app", []),
    ],
)
def test_every_symbol_resolves_unless_a_host_or_another_product_has_it(gpubuild, symbol, more, errors):
    source = KERNEL + f'extern "C" void {symbol}();\nextern "C" void f() {{ {symbol}(); }}\n'
    project(gpubuild, {"k.cu": source, "make.sh": f"{LIBRARY} k.cu -o libk.so\n{more}\n"})
    document = by_script(gpubuild, code=len(errors))
    assert ids(document, "error") == errors
    assert ("needs-library-path" in ids(document)) == bool(more)


def test_a_wheel_and_an_installed_package_are_checked(gpubuild, wheels, installed):
    environment = gpubuild.folder / "env"
    gpubuild.shell("/usr/bin/python3", "-m", "venv", "--without-pip", environment)
    (site,) = environment.glob("lib/*/site-packages")
    write(site / "tools.pth", str(next(installed("tools").glob("lib/*/site-packages"))))
    setup = PLAIN_SETUP.format(name="old").replace('["cudart"]', '["cudart_static"]')
    folder = make_project(gpubuild.folder / "p", setup)
    pip = [
        "--cuda",
        next(wheels.glob("lib/*/site-packages/nvidia/cu13")),
        "--python",
        environment / "bin/python",
    ]
    pip += ["--", environment / "bin/python", "-m", "pip"]
    offline = ["--no-build-isolation", "--no-index", "--no-deps", "."]
    assert detail(build(gpubuild, *pip, "install", *offline), "verify").endswith("loaded old._core")
    shutil.rmtree(folder / "build")
    write(folder / "module.cpp", MODULE + "void gone();\nauto* use = gone;\n")
    assert ids(build(gpubuild, *pip, "wheel", *offline, code=1), "error") == ["module-does-not-load"]


def test_a_build_may_clean_gpubuilds_folder_away(gpubuild):
    steps = f"echo cleaning; rm -rf .gpubuild; echo building; {LIBRARY} k.cu -o libk.so\n"
    folder = project(gpubuild, {"k.cu": KERNEL + "void f() { cudaThreadSynchronize(); }\n", "make.sh": steps})
    by_script(gpubuild)
    gpubuild("patch", "p", "--revert")
    assert "cudaThreadSynchronize" in (folder / "k.cu").read_text()


def test_no_password_reaches_the_log_or_the_report(gpubuild):
    steps = "printf 'cloning https://me:hun'; sleep 0.2; echo 'ter2@example.invalid/x'; exit 3\n"
    folder = project(gpubuild, {"k.cu": KERNEL, "make.sh": steps})
    said = str(by_script(gpubuild, code=3)) + (folder / ".gpubuild/build.log").read_text()
    assert said.count("https://***@example.invalid/x") == 2
    assert (folder / ".gpubuild/build.log").stat().st_mode & 0o077 == 0


def test_a_killed_build_leaves_no_child(gpubuild):
    steps = "trap '' TERM; echo $$ > new; mv new pid; sleep 1000\n"
    folder = project(gpubuild, {"k.cu": KERNEL, "make.sh": steps})
    command = [PROGRAM, "build", folder, "--quick", "--", "sh", "make.sh"]
    environment = gpubuild.env | {"TMPDIR": str(gpubuild.folder)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        while not (folder / "pid").exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert_ends(folder / "pid")


def test_a_step_that_asks_at_the_terminal_fails_instead_of_waiting(gpubuild):
    folder = project(gpubuild, {"k.cu": KERNEL})
    asks = script(folder / "make.sh", "read -r answer </dev/tty || exit 7")
    child, terminal = pty.fork()
    if child == 0:
        os.execve(PROGRAM, [PROGRAM, "build", folder, "--quick", "--", asks], gpubuild.env)
    with contextlib.suppress(OSError):  # as the terminal's end is told
        while select.select([terminal], [], [], 300)[0]:
            os.read(terminal, 4096)
        os.kill(child, signal.SIGTERM)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
