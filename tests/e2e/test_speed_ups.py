"""The speed-ups of `build` make the same program, and never fail a build that works without them."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from driver import PROGRAM, script, write
from machine_code import differing_functions, kernels, symbols
from projects import FIND_CUDA, KERNEL, MODULE, assert_ends, detail

pytestmark = pytest.mark.usefixtures("wheels")

TORCH_KERNEL = """#include <ATen/ATen.h>
#include <c10/cuda/CUDAStream.h>
template <typename T> __global__ void scale(T* values, int count, float by) {
  if (threadIdx.x < count) values[threadIdx.x] = values[threadIdx.x] * T(by) + T(expf(by));
}
at::Tensor scaled(const at::Tensor& x, float by) {
  TORCH_CHECK(x.is_cuda(), "not on the GPU: ", x.sizes(), x.scalar_type());
  at::Tensor y = (x + 1).contiguous();
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(y.scalar_type(), "scale", [&] {
    scale<<<1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(y.data_ptr<scalar_t>(), y.numel(), by);
  });
  return y;
}
"""
TORCH_BINDINGS = """#include <torch/extension.h>
at::Tensor scaled(const at::Tensor& x, float by);
std::vector<torch::Tensor> halves(torch::Tensor x) { return {x * 0.5, torch::zeros({2}, x.options())}; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scaled", &scaled); m.def("halves", &halves); }
"""
# It reaches a seldom used header without naming anything in it.
TORCH_INDEXING = """#include <ATen/ATen.h>
at::Tensor pick(at::Tensor x, at::Tensor at) { return x.index({at, at::indexing::Slice()}); }
"""
TORCH_SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
core = CUDAExtension("core", ["bindings.cpp", "kernel.cu", "indexing.cpp"], extra_compile_args={"cxx": ["-g0", "-O0"]})
setup(name="core", ext_modules=[core], cmdclass={"build_ext": BuildExtension})
"""
LIBRARY_USER = """#include <thrust/device_vector.h>
#include <thrust/transform.h>
#include <complex>
#include <iostream>
#include <map>
#include <variant>
int main(int count, char**) {
  if (count > 1) {
    thrust::device_vector<float> values(count);
    thrust::transform(values.begin(), values.end(), values.begin(), [] __device__(float x) { return x + 1; });
  }
  std::map<std::string, std::variant<int, std::complex<double>>> table{{"a", 1}, {"b", std::complex(0., 2.)}};
  for (const auto& [name, value] : table) std::visit([](auto x) { std::cout << x * x << std::abs(x); }, value);
}
"""
MAKEFILE = """NVCC ?= nvcc
program: main.o kernel.o
\t$(NVCC) main.o kernel.o -o program
main.o: main.cpp $(wildcard *.h */*.h)
\t$(CXX) -Ifirst -Isecond $(EXTRA) -c main.cpp -o main.o
kernel.o: kernel.cu
\t$(NVCC) -c kernel.cu
"""
MAIN = '#include <cstdio>\n#include "value.h"\nint main() { std::printf("%d", VALUE); }\n'


def make_project(folder, **files):
    shutil.rmtree(folder, ignore_errors=True)
    texts = {
        "Makefile": MAKEFILE,
        "main.cpp": MAIN,
        "kernel.cu": KERNEL,
        "second/value.h": "#define VALUE 1\n",
    }
    for name, text in (texts | files).items():
        write(folder / name, text)
    return folder


def compiled(gpubuild, project, *arguments, **variables):
    return detail(gpubuild.json("build", project, "--quick", *arguments, **variables), "build").partition(
        "the log"
    )[0]


def assert_same_code(plain, fast, tools=None):
    """Unoptimized, each host function is what the source says, so any other choice of overload shows."""
    if tools:
        assert kernels(tools / "bin", fast) == kernels(tools / "bin", plain) != []
    theirs, ours = symbols(plain), symbols(fast)
    assert [ours.get(kind) for kind in "TDBR"] == [theirs.get(kind) for kind in "TDBR"]
    assert ours["U"] <= theirs["U"]
    assert differing_functions(plain, fast) == set()


def test_a_pytorch_extension_is_the_same_program_and_then_comes_from_the_cache(gpubuild, wheels, installed):  # noqa: F811
    project = gpubuild.folder / "an extension"
    sources = {"bindings.cpp": TORCH_BINDINGS, "kernel.cu": TORCH_KERNEL, "indexing.cpp": TORCH_INDEXING}

    def check_out():
        shutil.rmtree(project, ignore_errors=True)
        for name, text in (sources | {"setup.py": TORCH_SETUP}).items():
            write(project / name, text)

    check_out()
    assert compiled(gpubuild, project, "--plain") == ""
    assert compiled(gpubuild, project) == "3 files compiled the fast way; "
    (plain,) = project.glob(".gpubuild/build-????????/objects")
    (fast,) = project.glob(".gpubuild/build-*-fast/objects")
    assert_same_code(plain / "kernel.o", fast / "kernel.o", installed("cuobjdump"))
    for name in ("bindings.o", "indexing.o"):
        assert_same_code(plain / name, fast / name)
    use = "import torch, core; print(core.halves(torch.ones(2))); core.scaled(torch.ones(2, 3), 2)"
    used = gpubuild.shell(wheels / "bin/python", "-c", use, cwd=project, code=1)
    assert used.stdout == "[tensor([0.5000, 0.5000]), tensor([0., 0.])]\n"
    assert "not on the GPU: [2, 3]Float" in used.stderr
    assert {path.name.partition(".cpython")[0] for path in project.iterdir()} == {
        *sources,
        "setup.py",
        ".gpubuild",
        "core",
    }

    assert compiled(gpubuild, project) == ""
    check_out()
    assert compiled(gpubuild, project) == "3 files from the cache; "


@pytest.mark.parametrize(
    ("toolkit", "flags"),
    [
        ("torch", "-std=c++20 -O2 -rdc=true"),
        ("cuda-newest", "-std=c++17 -ccbin clang++-14 -gencode arch=compute_90,code=[sm_90,compute_90]"),
    ],
)
def test_the_standard_library_and_thrust_work_pruned(gpubuild, installed, toolkit, flags):
    rules = f"program: main.o\n\tnvcc -rdc=true main.o -o program\nmain.o:\n\tnvcc --extended-lambda {flags} -c main.cu\n"
    project = make_project(gpubuild.folder / "p", **{"Makefile": rules, "main.cu": LIBRARY_USER})
    (root,) = installed(toolkit).glob("lib/*/site-packages/nvidia/cu13")
    pins = ["--cuda", root, "--python", "none"]
    if "clang" in flags:
        pins += ["--host-compiler", "/usr/bin/clang++-14"]
    assert compiled(gpubuild, project, *pins) == "1 file compiled the fast way; "
    assert gpubuild.shell(project / "program").stdout == "11(-4,0)2"


@pytest.mark.parametrize("toolkit", ["cuda-oldest", "cuda-12.4"])
def test_older_toolkits_make_the_same_code(gpubuild, installed, toolkit):
    project = make_project(
        gpubuild.folder / "p", **{"kernel.cu": "#include <thrust/execution_policy.h>\n" + KERNEL}
    )
    pins = ["--cuda", installed(toolkit), "--python", "none", "--arch", "7.5,8.6"]
    compiled(gpubuild, project, *pins, "--plain")
    plain = shutil.copy(project / "kernel.o", gpubuild.folder)
    assert compiled(gpubuild, project, *pins) == "2 files compiled the fast way; "
    assert_same_code(plain, project / "kernel.o", installed("cuobjdump"))


def test_the_cache_sees_every_change(gpubuild):
    project = gpubuild.folder / "p"
    system = write(gpubuild.folder / "system headers/value.h", "#define VALUE 6\n")
    probing = '#if __has_include("optional.h")\n#define VALUE 8\n#else\n#define VALUE 7\n#endif\n'

    def result(files, *arguments, **variables):
        summary = compiled(gpubuild, make_project(project, **files), *arguments, **variables)
        return gpubuild.shell(project / "program").stdout, summary == "2 files from the cache; "

    assert result({}) == ("1", False)
    assert result({}) == ("1", True)
    assert result({}, "--no-cache") == ("1", False)
    assert result({"first/value.h": "#define VALUE 2\n"}) == ("2", False)
    assert result({"first/value.h": "#define VALUE 3\n"}) == ("3", False)
    assert result({"first/value.h": "#define VALUE 3\n", "value.h": "#define VALUE 4\n"}) == ("4", False)
    assert result({"value.h": ""}, "--option", "EXTRA=-DVALUE=5") == ("5", False)
    assert result(
        {"value.h": "#include_next <value.h>\n", "second/value.h": "#include_next <value.h>\n"},
        CPATH=system.parent,
    ) == ("6", False)
    system.write_text("#define VALUE 9\n")
    assert result(
        {"value.h": "#include_next <value.h>\n", "second/value.h": "#include_next <value.h>\n"},
        CPATH=system.parent,
    ) == ("9", False)
    assert result({"value.h": probing}) == ("7", False)
    assert result({"value.h": probing, "first/optional.h": ""}) == ("8", False)
    for year, seconds in (("1971", 4e7), ("2001", 1e9)):
        dated = {"value.h": "#include <cstdlib>\n#define VALUE atoi(__DATE__ + 7)\n"}
        assert result(dated, SOURCE_DATE_EPOCH=int(seconds))[0] == year


def test_the_cache_keeps_to_its_limit(gpubuild):
    compiled(gpubuild, make_project(gpubuild.folder / "p"), GPUBUILD_CACHE_LIMIT_MB=0)
    assert not list(gpubuild.folder.glob("home/.cache/gpubuild/objects/*"))
    assert (
        "GPUBUILD_CACHE_LIMIT_MB is '2G'"
        in gpubuild("build", "p", code=2, GPUBUILD_CACHE_LIMIT_MB="2G").stderr
    )


def test_what_fails_the_fast_way_is_compiled_the_plain_way(gpubuild):
    # The comment, which preprocessing removes, is all that keeps the warning quiet.
    falls = "int f(int x) { switch (x) { case 1: ++x; // fall through\n default: return x; } }\n"
    project = make_project(gpubuild.folder / "p", **{"main.cpp": falls + MAIN})
    summary = compiled(gpubuild, project, "--option", "EXTRA=-Werror=implicit-fallthrough")
    assert summary == "1 file compiled the fast way, 1 compiled the plain way; "
    assert "fall through" in (project / ".gpubuild/fallbacks.log").read_text()
    assert "error:" not in (project / ".gpubuild/build.log").read_text()


def test_a_real_error_is_the_plain_compilers_and_ends_the_build(gpubuild):
    project = make_project(gpubuild.folder / "p", **{"kernel.cu": "int broken = missing;"})
    result = gpubuild("build", project, "--quick", code=2)
    assert 'kernel.cu(1): error: identifier "missing" is undefined' in result.stdout
    assert "building again" not in result.stderr


def test_a_build_that_the_speed_ups_break_is_made_again_without_them(gpubuild):
    fussy = MAKEFILE.replace("\t$(NVCC) main.o", '\ttest -z "$$GPUBUILD_PROGRAM"\n\t$(NVCC) main.o')
    result = gpubuild("build", make_project(gpubuild.folder / "p", Makefile=fussy), "--quick")
    assert "building again without speed-ups" in result.stderr


def test_a_compiler_that_is_killed_for_memory_runs_again_alone(gpubuild):
    """The stand-in dies, as under the kernel's OOM killer, unless its launcher holds every slot."""
    alone = 'for n in 0 1 2; do flock -n "$GPUBUILD_LAUNCH_FOLDER/slot-$n" true && kill -9 $$; done'
    hungry = script(
        gpubuild.folder / "bin/g++", f'case "$*" in *main.*) sleep 3; {alone};; esac\nexec /usr/bin/g++ "$@"'
    )
    project = make_project(gpubuild.folder / "p")
    summary = compiled(gpubuild, project, "-j", "3", "--option", f"CXX={hungry}")
    assert summary == "1 file compiled the fast way, 1 compiled the plain way; "


def test_an_interrupt_ends_the_launchers_compiler(gpubuild):
    slow = 'case "$*" in *main.*) echo $$ > pid.new; mv pid.new pid; exec sleep 1000;; esac'
    compiler = script(gpubuild.folder / "bin/g++", slow)
    project = make_project(gpubuild.folder / "p")
    temporary = gpubuild.folder / "tmp"
    temporary.mkdir()
    command = [PROGRAM, "build", project, "--quick", "--option", f"CXX={compiler}"]
    with subprocess.Popen(command, env=gpubuild.env | {"TMPDIR": str(temporary)}) as process:
        while not (project / "pid").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert_ends(project / "pid")
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    "lists",
    [FIND_CUDA, "cmake_minimum_required(VERSION 3.18)\nproject(k CUDA)\nadd_library(k SHARED kernel.cu)\n"],
)
def test_cmake_builds_go_through_the_launcher_and_work_later_without_it(gpubuild, lists):
    project = gpubuild.folder / "p"
    write(project / "CMakeLists.txt", lists)
    write(project / "kernel.cu", '#include "k.h"\n' + KERNEL)
    write(project / "k.h", "")
    assert compiled(gpubuild, project) == "1 file compiled the fast way; "
    write(project / "k.h", "#warning rebuilt\n")
    later = gpubuild("run", "--", "cmake", "--build", project / "build-gpubuild")
    assert "rebuilt" in later.stdout + later.stderr


def test_setuptools_without_ninja_builds_extensions_side_by_side(gpubuild, wheels):  # noqa: F811
    """Each compiler waits for the other, so one after the other they would never finish."""
    project = gpubuild.folder / "p"
    meeting = 'case "$*" in *-E*module.cpp*|*module.cpp*-E*) touch met.$$; n=0\n'
    meeting += "until [ $(ls met.* | wc -l) -ge 2 ] || [ $((n += 1)) -gt 600 ]; do sleep 0.1; done\n"
    meeting += '[ $n -le 600 ] || exit 1;; esac\nexec /usr/bin/g++ "$@"'
    compiler = script(gpubuild.folder / "bin/g++", meeting)
    write(
        project / "module.cpp",
        MODULE.replace("PyInit__core", "INIT").replace(
            'extern "C" void launch(float*);', "void launch(float*) {}"
        ),
    )
    write(project / "own/sitecustomize.py", "import builtins\nbuiltins.customized = True\n")
    setup = f"""import os
from setuptools import Extension, setup
assert customized
os.environ["CC"] = os.environ["CXX"] = "{compiler}"
setup(name="p", ext_modules=[Extension(n, ["module.cpp"], define_macros=[("INIT", "PyInit_" + n)]) for n in "ab"])
"""
    write(project / "setup.py", setup)

    def has_debug_information():
        return [b".debug_info" in path.read_bytes() for path in project.glob("*.so")]

    gpubuild.env["PYTHONPATH"] = str(project / "own")
    document = gpubuild.json("build", project, "--quick", "-j", "2")
    assert detail(document, "build").startswith("2 files compiled the fast way")
    assert detail(document, "verify").endswith("loaded a, b")
    assert has_debug_information() == [False, False]
    compiled(gpubuild, project, CFLAGS="-g", CXXFLAGS="-g")
    assert has_debug_information() == [True, True]


def test_modules_share_one_import_of_pytorch_but_not_their_symbols(gpubuild):
    project = gpubuild.folder / "p"
    write(project / "module.cpp", MODULE.replace("PyInit__core", "INIT"))
    write(project / "launch.cpp", 'extern "C" void launch(float*) {}')
    write(
        project / "own/sitecustomize.py",
        f"import sys\nprint('torch' in sys.orig_argv, file=open({str(project / 'starts')!r}, 'a'))\n",
    )
    setup = """from setuptools import Extension, setup
import torch.utils.cpp_extension
sources = dict(a=["module.cpp", "launch.cpp"], b=["module.cpp", "launch.cpp"])
setup(name="p", ext_modules=[Extension(n, sources[n], define_macros=[("INIT", "PyInit_" + n)]) for n in "ab"])
"""
    write(project / "setup.py", setup)
    gpubuild.env["PYTHONPATH"] = str(project / "own")
    assert detail(gpubuild.json("build", project, "--quick", "-j", "2"), "verify").endswith("loaded a, b")
    assert (project / "starts").read_text().count("True") == 1

    write(project / "setup.py", setup.replace(', "launch.cpp"])', "])"))
    document = gpubuild.json("build", project, "--quick", "-j", "2", code=1)
    assert detail(document, "verify").endswith("loaded a")
    assert "module-does-not-load" in [finding["id"] for finding in document["findings"]]


def test_a_source_as_windows_saves_it_compiles_the_fast_way(gpubuild):
    project = make_project(gpubuild.folder / "p")
    for name in ("main.cpp", "kernel.cu", "second/value.h"):
        text = (project / name).read_bytes().replace(b"\n", b"\r\n")
        (project / name).write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + text)
    assert compiled(gpubuild, project) == "2 files compiled the fast way; "
    assert gpubuild.shell(project / "program").stdout == "1"


def test_a_killed_build_leaves_no_compiler_and_runs_again_with_the_jobs_that_fit(gpubuild):
    rules = MAKEFILE.replace(
        "\t$(NVCC) main.o",
        '\techo $$MAX_JOBS >> jobs\n\tif [ -n "$$GPUBUILD_PROGRAM" ]; then echo $$$$ > pid; kill -9 $$PPID; exec sleep 1000; fi\n'
        "\t$(NVCC) main.o",
    )
    project = make_project(gpubuild.folder / "p", Makefile=rules)
    compiled(gpubuild, project, "-j", "9999")
    assert_ends(project / "pid")
    asked, fitting = map(int, (project / "jobs").read_text().split())
    assert fitting < asked == 9999


def test_max_jobs_is_lowered_to_what_fits_in_memory(gpubuild):
    rules = MAKEFILE.replace("\t$(NVCC) main.o", "\techo $$MAX_JOBS > jobs\n\t$(NVCC) main.o")
    project = make_project(gpubuild.folder / "p", Makefile=rules)
    compiled(gpubuild, project, MAX_JOBS=9999)
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    assert 1 <= int((project / "jobs").read_text()) <= gibibytes
