"""With the real compilers, each rule's `before` fails and its `after` compiles.

An example's `compiler` setting chooses another way, or `none` where no compiler here shows the fault. PyTorch's
headers are slow, so the examples that use them share one translation unit for each compiler.
"""

import re

import pytest
from driver import MINGW_PREFIX
from rule_examples import load_examples, write_tree

CHANGED = [example for example in load_examples() if example.before != example.after]
# The nearest that mingw comes to MSVC.
LIKE_MSVC = [
    MINGW_PREFIX + "g++",
    "-std=c++17",
    "-fsyntax-only",
    "-Werror=vla",
    "-fno-operator-names",
]


def sources(example, suffixes=(".cpp", ".cu")):
    return [
        name
        for name in example.before
        if name.endswith(suffixes) and example.before[name] != example.after[name]
    ]


def uses_torch(example):
    return any(re.search("<(ATen|c10|torch)/", text) for text in example.after.values())


def with_compiler(*names):
    return [example for example in CHANGED if example.settings.get("compiler") in names]


class Stack:
    """PyTorch 2.11 and CUDA 13.0."""

    def __init__(self, venv):
        site = next(venv.glob("lib/python*/site-packages"))
        self.python, self.torch, self.cuda = venv / "bin/python", site / "torch", site / "nvidia/cu13"
        self.includes = [f"-I{self.torch}/include", f"-I{self.cuda}/include"]

    def compiler(self, name):
        if name.endswith(".cu"):
            return [
                self.cuda / "bin/nvcc",
                "-std=c++17",
                "-w",
                "--expt-relaxed-constexpr",
                *self.includes,
                "-c",
            ]
        return ["g++", "-std=c++17", "-w", *self.includes, "-c"]


@pytest.fixture
def stack(installed):
    return Stack(installed("torch"))


def both_trees(folder, example):
    return write_tree(folder / "before", example.before), write_tree(folder / "after", example.after)


@pytest.mark.parametrize(
    "example",
    [e for e in with_compiler(None, "gcc-16", "nvcc-after") if sources(e) and not uses_torch(e)],
    ids=str,
)
def test_plain_example(gpubuild, stack, installed, tmp_path, example):
    before, after = both_trees(tmp_path, example)
    choice = example.settings.get("compiler")
    for name in sources(example):
        compiler = LIKE_MSVC if example.os == "windows" and not choice else stack.compiler(name)
        if choice == "gcc-16":
            compiler = [installed("gcc-16") / "bin/x86_64-conda-linux-gnu-g++", "-std=c++17", "-c"]
        if choice != "nvcc-after":
            assert "error" in gpubuild.shell(*compiler, name, cwd=before, code=None).stderr
        gpubuild.shell(*compiler, name, cwd=after)
        if check := example.settings.get("run"):
            (after / "main.cpp").write_text(f'#include "{name}"\nint main() {{ return !{check}(); }}\n')
            gpubuild.shell("g++", "-fsanitize=address", "main.cpp", "-o", "main", cwd=after)
            gpubuild.shell(after / "main", ASAN_OPTIONS="detect_leaks=0")


@pytest.mark.parametrize("suffix", [".cpp", ".cu"])
def test_pytorch_examples(gpubuild, stack, tmp_path, suffix):
    examples = [e for e in with_compiler(None) if uses_torch(e) and sources(e, suffix)]
    compiler = stack.compiler(suffix)
    still_to_fail, repaired = [], []
    for number, example in enumerate(examples):
        before, after = both_trees(tmp_path / str(number), example)
        for name in sources(example, suffix):
            repaired.append(after / name)
            # A missing header would end the shared unit, and shows without compiling.
            headers = re.findall("#include <((?:TH|ATen|c10).*)>", example.before[name])
            if all((stack.torch / "include" / header).exists() for header in headers):
                still_to_fail.append(before / name)

    def unit(name, paths, main=""):
        (tmp_path / name).write_text("".join(f'#include "{path}"\n' for path in paths) + main)
        return name

    if still_to_fail:
        log = gpubuild.shell(*compiler, unit("before" + suffix, still_to_fail), code=None).stderr
        for path in still_to_fail:
            assert re.search(rf"{re.escape(str(path))}[:(]\d+.*(error|in expansion of macro)", log), log

    checks = "".join(f" && {e.settings['run']}()" for e in examples if "run" in e.settings)
    gpubuild.shell(*compiler, unit("after" + suffix, repaired, f"int main() {{ return !(true{checks}); }}\n"))
    # Linking and starting it shows that PyTorch exports what the rules call, and that nothing starts CUDA.
    folders = [
        flag for f in (stack.torch / "lib", stack.cuda / "lib") for flag in (f"-L{f}", f"-Wl,-rpath,{f}")
    ]
    libraries = [
        "-ltorch_cuda",
        "-ltorch_cpu",
        "-lc10_cuda",
        "-lc10",
        "-l:libcublas.so.13",
        "-l:libcudart.so.13",
    ]
    gpubuild.shell("g++", "after.o", *folders, *libraries, "-Wl,--allow-shlib-undefined", "-o", "after")
    gpubuild.shell(tmp_path / "after")


RUN_EACH = """
import runpy, sys
for path in sys.argv[1:]:
    try:
        runpy.run_path(path)
        print("runs")
    except Exception as error:
        print("fails" if "/before/" in path else repr(error))
"""


def test_python_examples(gpubuild, stack, tmp_path):
    scripts = []
    for number, example in enumerate(with_compiler("python")):
        trees = both_trees(tmp_path / str(number), example)
        scripts += [tree / name for name in sources(example, ".py") for tree in trees]
    results = gpubuild.shell(stack.python, "-c", RUN_EACH, *scripts).stdout.splitlines()
    assert dict(zip(scripts, results, strict=True)) == {
        s: "fails" if s.parent.name == "before" else "runs" for s in scripts
    }


def test_every_repaired_script_is_python():
    for example in CHANGED:
        for name in sources(example, ".py"):
            compile(example.after[name], f"{example} ({name})", "exec")


@pytest.mark.parametrize("example", with_compiler("make"), ids=str)
def test_make_example(gpubuild, stack, tmp_path, example):
    before, after = both_trees(tmp_path, example)
    path = f"{stack.cuda}/bin:{gpubuild.env['PATH']}"
    assert "nvcc fatal" in gpubuild.shell("make", cwd=before, code=2, PATH=path).stderr
    gpubuild.shell("make", cwd=after, PATH=path)
