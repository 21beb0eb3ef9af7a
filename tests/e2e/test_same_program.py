"""Projects that depend on what pruning, the cache or the launcher could change. Each prints a known text."""

import pytest
from driver import script, write
from projects import KERNEL, MODULE, detail

pytestmark = pytest.mark.usefixtures("wheels")

RULES = "program: main.o kernel.o\n\tnvcc $^ -o program\nkernel.o: kernel.cu\n\tnvcc -c kernel.cu\n"
HEADERS = "".join(
    f"#include <{name}>\n"
    for name in ["math.h", "stdlib.h", "cstdio", "iostream", "memory", "regex", "vector"]
)
PRINTABLE = """template <class T> auto show(const T& x, int) -> decltype(std::cout << x, void()) { std::cout << x; }
template <class T> void show(const T&, long) { std::cout << "unprintable"; }
"""
GROWING = """namespace container {}
template <class container> auto grow(container& c, int) -> decltype(&container::reserve, void()) { (c.*&container::reserve)(100); }
template <class container> void grow(container&, long) {}
"""
TARGETED = """#pragma GCC target("avx2")
#include <stdio.h>
int main() {
#ifdef __AVX2__
  printf("avx2");
#endif
}
"""


def project(gpubuild, files):
    for name, text in ({"Makefile": RULES, "kernel.cu": KERNEL} | files).items():
        write(gpubuild.folder / "p" / name, text)
    return gpubuild.folder / "p"


def run(gpubuild, *options, program="p/program", **variables):
    said = gpubuild("build", "p", "--quick", *options, **variables).stderr
    assert "did not work" not in said
    return gpubuild.shell(gpubuild.folder / program).stdout


@pytest.mark.parametrize(
    ("declarations", "body", "printed"),
    [
        ("", "double error = 0.75; std::cout << (0.001>::abs(error));", "0"),
        (PRINTABLE, "show(std::io_errc::stream, 0);", "iostream:1"),
        (GROWING, "std::vector<int> v; grow(v, 0); std::cout << v.capacity();", "100"),
        ("", 'std::cout << std::regex_match("abc", std::regex("a.c"));', "1"),
    ],
)
def test_pruning_changes_no_lookup(gpubuild, declarations, body, printed):
    folder = project(gpubuild, {"main.cpp": f"{HEADERS}{declarations}int main() {{ {body} }}\n"})
    assert run(gpubuild) == printed
    assert not (folder / ".gpubuild/fallbacks.log").exists()


def test_a_pragma_that_defines_macros_is_left_to_the_compiler(gpubuild):
    project(gpubuild, {"main.c": TARGETED})
    assert run(gpubuild) == "avx2"


def test_a_pragma_that_names_a_macro_is_left_to_the_compiler(gpubuild):
    source = "#include <cstdio>\n#define N 1\n#pragma pack(push, N)\nstruct H { char a; int b; };\n#pragma pack(pop)\n"
    project(gpubuild, {"main.cpp": source + 'int main() { printf("%zu", sizeof(H)); }\n'})
    assert run(gpubuild, "--option", "CXX=clang++-14") == "5"


def test_a_projects_header_is_no_librarys_for_lying_in_include_cuda(gpubuild):
    header = (
        '#include <cstdio>\nstruct R { R(int, int) { printf("registered"); } };\nstatic R entry = {1, 2};\n'
    )
    write(gpubuild.folder / "include/cuda/ops.h", header)
    project(gpubuild, {"main.cpp": '#include "cuda/ops.h"\nint main() {}\n'})
    assert run(gpubuild, CPPFLAGS=f"-I{gpubuild.folder}/include") == "registered"


def test_the_cache_sees_probes_links_and_a_wrappers_flags(gpubuild):
    source = '#include <cstdio>\n#include "linked/v.h"\n#define PROBE "../extra.h"\n'
    source += "#if __has_include(PROBE)\n#define EXTRA 1\n#else\n#define EXTRA 0\n#endif\n"
    source += 'int main() { printf("%d %d %d", V, EXTRA, (int)(char)200); }\n'
    folder = project(gpubuild, {"main.cpp": source})
    wrapper = script(gpubuild.folder / "bin/g++", 'exec /usr/bin/g++ $SITE "$@"')
    for value in "12":
        write(gpubuild.folder / value / "v.h", f"#define V {value}\n")

    def clean_build(linked, site=""):
        for name in ("linked", "main.o", "program"):
            (folder / name).unlink(missing_ok=True)
        (folder / "linked").symlink_to(gpubuild.folder / linked)
        return run(gpubuild, "--option", f"CXX={wrapper}", SITE=site)

    assert clean_build("1") == "1 0 -56"
    assert clean_build("2") == "2 0 -56"
    write(gpubuild.folder / "extra.h", "")
    assert clean_build("2") == "2 1 -56"
    assert clean_build("2", "-funsigned-char") == "2 1 200"


def test_a_header_replaced_during_the_compile_is_not_cached_as_the_new_one(gpubuild):
    source = '#include <cstdio>\n#include "v.h"\nint main() { printf("%d", V); }\n'
    project(gpubuild, {"main.cpp": source, "v.h": "#define V 1\n", "v.new": "#define V 2\n"})
    swap = 'case "$*" in *-E*) ;; *source.ii*) mv v.new v.h 2>/dev/null;; esac\nexec /usr/bin/g++ "$@"'
    option = f"CXX={script(gpubuild.folder / 'bin/g++', swap)}"
    assert [run(gpubuild, "--option", option) for _ in range(2)] == ["2", "2"]


def test_the_cache_is_private(gpubuild):
    project(gpubuild, {"main.cpp": "int main() {}\n"})
    run(gpubuild)
    assert (gpubuild.folder / "home/.cache/gpubuild/objects").stat().st_mode & 0o077 == 0


def test_a_makefiles_shell_probes_and_compilers_output_are_its_own(gpubuild):
    rules = """OMP := $(if $(shell (gcc -fopenmp -E -xc /dev/null) >/dev/null 2>&1 && echo y),1,0)
SSE := $(shell $(CXX) -c -Q --help=target | grep -c -- '-msse2 .*enabled')
-include Make.config
program: kernel.o main.cpp
\t#nvcc -G main.cpp
\t$(CXX) -MM -c main.cpp > main.d
\tnvcc -DV=$(OMP)$(SSE)$(BASH) $^ -o program
kernel.o: kernel.cu
\tnvcc -c kernel.cu
"""
    source = '#include <cstdio>\nint main() { printf("%d", V); }\n'
    folder = project(gpubuild, {"Makefile": rules, "main.cpp": source})
    assert run(gpubuild) == "11"
    assert (folder / "main.d").read_text() == "main.o: main.cpp\n"
    write(folder / "Make.config", "SHELL := /bin/bash\nBASH := $(shell [[ a == a ]] && echo 7)\n")
    assert run(gpubuild) == "117"


def test_plain_keeps_nothing_of_a_fast_build(gpubuild):
    lists = "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_subdirectory(src)\n"
    files = {"CMakeLists.txt": lists, "src/CMakeLists.txt": "add_executable(program main.cu)\n"}
    folder = project(gpubuild, files | {"src/main.cu": "#include <iostream>\n" + KERNEL + "int main() {}\n"})
    assert detail(gpubuild.json("build", "p", "--quick"), "build").startswith("1 file compiled the fast way")
    notes = write(folder / "build-gpubuild/src/results.txt", "the user's")
    assert "main.cu" in gpubuild("build", "p", "--quick", "--plain").stderr
    assert notes.exists()
    assert "launcher" not in (folder / "build-gpubuild/CMakeCache.txt").read_text()


def test_a_setup_script_may_change_the_environment_around_a_compile(gpubuild):
    setup = """import os
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
class Build(build_ext):
    def build_extensions(self):
        compiler, stock = self.compiler, self.compiler._compile
        compiler.src_extensions.append(".cu")
        def compile_one(obj, src, *rest):
            if not src.endswith(".cu"):
                return stock(obj, src, *rest)
            os.environ["NVCC_APPEND_FLAGS"] = "-DWANTED"
            compiler.spawn(["nvcc", "-arch=sm_86", "-Xcompiler", "-fPIC", "-c", src, "-o", obj])
            del os.environ["NVCC_APPEND_FLAGS"]
        compiler._compile = compile_one
        super().build_extensions()
setup(name="m", cmdclass={"build_ext": Build}, ext_modules=[Extension("_core", ["m.cpp", "kernel.cu"], libraries=["cudart_static"])])
"""
    kernel = "#ifndef WANTED\n#error the flag is lost\n#endif\n" + KERNEL
    project(gpubuild, {"setup.py": setup, "m.cpp": MODULE, "kernel.cu": kernel})
    assert detail(gpubuild.json("build", "p", "--quick"), "build").startswith("2 files compiled the fast way")
