"""The tree's shape: folders include in one direction."""

import os
import re

from driver import ROOT

SOURCES = [
    path
    for path in (ROOT / "src").rglob("*")
    if path.suffix in (".h", ".cpp") and "kernels" not in path.parts and path.parent != ROOT / "src"
]


def test_a_folder_includes_only_those_above_it_in_the_architecture_page():
    order = re.findall(r"^\| `src/(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert set(order) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    assert "build" not in order
    backwards = [
        f"{path.relative_to(ROOT)} includes {folder}/"
        for path in SOURCES
        for folder in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)
        if order.index(folder) > order.index(path.relative_to(ROOT / "src").parts[0])
    ]
    assert backwards == []


def test_an_id_outside_the_catalogue_does_not_compile(gpubuild):
    def compile_with(name):
        source = gpubuild.folder / "use.cpp"
        source.write_text(f'#include "model/finding.h"\ngpubuild::Finding finding{{"{name}"}};\n')
        folders = [f"-I{ROOT}/src", f"-I{ROOT}/build/release/generated"]
        return gpubuild.shell(
            "c++", "-std=c++23", "-fsyntax-only", *folders, source, code=None, PATH=os.environ["PATH"]
        )

    assert compile_with("gcc-too-new").returncode == 0
    assert "add_this_id_to_the_catalogue" in compile_with("gcc-to-new").stderr
