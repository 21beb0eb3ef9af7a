"""Repairs keep the meaning, are made only where needed, and travel."""

import re

import pytest
from driver import ROOT, write
from rule_examples import read_tree, write_tree

TARGET = ["--torch", "2.11", "--cuda", "13.0"]
CASES = re.split("^== ", (ROOT / "tests/data/misleading.txt").read_text(), flags=re.M)[1:]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.split()[0])
def test_a_misleading_input(gpubuild, case):
    head, *sections = re.split("^-- ", case, flags=re.M)
    before, after, reports = {}, {}, []
    for section in sections:
        title, _, text = section.partition("\n")
        kind, _, name = title.partition(" ")
        if kind == "reports":
            reports.append(name)
        elif kind == "after":
            after[list(before)[-1]] = text.encode()
        else:
            before[name] = after[name] = text.encode()
    project = write_tree(gpubuild.folder / "p", before)
    document = gpubuild.json("patch", project, *head.split()[1:], *TARGET, code=None)
    assert read_tree(project) == after
    assert [finding["id"] for finding in document["findings"]] == reports


def test_a_possible_edit_is_listed_and_made_only_on_request(gpubuild):
    text = "#if MY_CUDA_VERSION > 5\nvoid f() { cudaThreadExit(); }\n#endif\n"
    source = write(gpubuild.folder / "p/k.cu", text)
    document = gpubuild.json("patch", "p", "--check", *TARGET)
    assert document["edits"] == []
    assert document["possible"] == [{"file": "k.cu", "line": 2, "rule": "cuda-runtime-call-removed"}]
    gpubuild("patch", "p", "--possible", *TARGET)
    assert "cudaDeviceReset" in source.read_text()


def test_git_takes_the_exported_series(gpubuild):
    files = {
        "sub/k.cu": b"// \xe9 a=3D\r\nvoid f() { AT_CHECK(cudaThreadExit()); } \r\n",
        "sub/a b.py": b"import numpy as np\nx = np.float(1)",
    }
    repository, patched = (write_tree(gpubuild.folder / name, files) for name in ("repository", "patched"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        gpubuild.shell(*git, *words)
    gpubuild("patch", repository / "sub", "--export", "series", *TARGET)
    assert gpubuild.shell(*git, "status", "--short").stdout == ""
    gpubuild.shell(*git, "am", gpubuild.folder / "series")
    gpubuild("patch", patched / "sub", *TARGET)
    assert read_tree(repository / "sub") == read_tree(patched / "sub")
    assert gpubuild.shell(*git, "log", "--reverse", "--format=%s").stdout.splitlines()[1:] == [
        "Repair at-check-removed",
        "Repair cuda-runtime-call-removed",
        "Repair numpy-alias-removed",
    ]
