"""The patch command: its options, and that nothing is ever lost."""

import json
import os
import subprocess

import pytest
from driver import PROGRAM, ids, write
from rule_examples import read_tree, write_tree

TARGET = ["--cuda", "13.0", "--torch", "2.11"]
OLD = "#include <THC/THC.h>\n\nvoid f(int n) {\n  AT_CHECK(n);\n}\n\nint untouched;\n"
NEW = OLD.replace("THC/THC.h", "ATen/cuda/CUDAContext.h").replace("AT_CHECK", "TORCH_CHECK")


@pytest.fixture
def project(tmp_path):
    return write_tree(tmp_path / "my project", {"a.cpp": OLD, "src/z.cu": OLD})


def journal_of(project):
    return project / ".gpubuild/journal.json"


def test_check_then_patch_then_revert(gpubuild, project):
    pending = gpubuild.json("patch", project, "--check", *TARGET, code=1)
    assert pending["edits"][:2] == [
        {"file": "a.cpp", "line": 1, "rule": "thc-removed"},
        {"file": "a.cpp", "line": 4, "rule": "at-check-removed"},
    ]
    assert sorted(os.listdir(project)) == ["a.cpp", "src"]
    assert "Made 4 edits in 2 files" in gpubuild("patch", project, *TARGET).stdout
    assert (project / "a.cpp").read_text() == NEW
    assert "Nothing to patch" in gpubuild("patch", project, "--check", *TARGET).stdout
    assert gpubuild.json("patch", project, "--revert")["reverted"] == ["a.cpp", "src/z.cu"]
    assert sorted(os.listdir(project)) == ["a.cpp", "src"]
    assert (project / "a.cpp").read_text() == OLD
    assert "Nothing to revert" in gpubuild("patch", project, "--revert").stdout


def test_lines_are_those_of_the_file_as_it_stands(gpubuild, tmp_path):
    text = '#include <THC/THC.h>\n#include <THC/THCBlas.h>\n\nvoid f() {\n  THError("%d", 1);\n  AT_CHECK(1);\n  at::rfft(x);\n}\n'
    project = write_tree(tmp_path / "p", {"a.cpp": text})
    planned = gpubuild.json("patch", project, "--check", *TARGET, code=1)
    assert [edit["line"] for edit in planned["edits"]] == [1, 2, 5, 6]
    assert planned["findings"][0]["line"] == 7
    line = gpubuild.json("patch", project, *TARGET, code=1)["findings"][0]["line"]
    assert "rfft" in (project / "a.cpp").read_text().splitlines()[line - 1]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--only", "at-check-removed", "--exclude", "src"], {("a.cpp", "at-check-removed")}),
        (["--skip", "at-check-removed", "--exclude", "*.cpp"], {("src/z.cu", "thc-removed")}),
        (["--exclude", "./src/", "--exclude", "**/a.*"], set()),
        (["--exclude", "src/**", "--exclude", "a.cpp"], set()),
    ],
)
def test_choosing_rules_and_files(gpubuild, project, flags, expected):
    edits = gpubuild.json("patch", project, *TARGET, *flags)["edits"]
    assert {(edit["file"], edit["rule"]) for edit in edits} == expected


@pytest.mark.parametrize(
    ("torch", "rules"), [("1.4", set()), ("1.10.2+cu113", {"at-check-removed"}), ("none", set())]
)
def test_a_rule_fires_only_where_the_target_needs_it(gpubuild, project, torch, rules):
    assert {
        e["rule"] for e in gpubuild.json("patch", project, "--cuda", "11", "--torch", torch)["edits"]
    } == rules


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "at-check-remvoed", *TARGET], "did you mean 'at-check-removed'"),
        (["--cuda", "13", "--torch", "new"], "--torch takes a version"),
        (["--revert", "--check"], "--revert"),
        (["--rules", ".", *TARGET], ".rule files"),
    ],
)
def test_bad_usage(gpubuild, project, flags, message):
    assert message in gpubuild.json("patch", project, *flags, code=2)["error"]
    assert (project / "a.cpp").read_text() == OLD


def test_without_a_toolchain_it_asks_for_a_target(gpubuild, project, tmp_path):
    machine = gpubuild.json("detect") | {"toolkits": []}
    flags = ["--machine", write(tmp_path / "machine.json", json.dumps(machine))]
    assert "--cuda 13.0 --torch 2.11" in gpubuild("patch", project, *flags, code=2).stderr
    assert len(gpubuild.json("patch", project, *flags, "--torch", "2.11")["edits"]) == 4


def test_a_users_own_rule(gpubuild, project, tmp_path):
    rule = "\ufeffsummary: Renames.\r\n\r\n== rewrite\r\nchange: int {{untouched}}; => touched\r\n"
    flags = [*TARGET, "--rules", write_tree(tmp_path / "rules", {"mine.rule": rule}), "--only", "mine"]
    gpubuild("patch", project, *flags)
    assert (project / "a.cpp").read_text() == OLD.replace("untouched", "touched")

    write(
        tmp_path / "rules/mine.rule",
        "summary: Never settles.\n== rewrite\nchange: touched => touched touched\n",
    )
    assert "keeps changing" in gpubuild("patch", project, *flags, code=2).stderr


def test_modes_owners_and_links_are_kept(gpubuild, project, tmp_path):
    outside = write(tmp_path / "elsewhere/shared.cpp", OLD)
    (project / "inner.cpp").symlink_to("a.cpp")
    (project / "outer.cpp").symlink_to(outside)
    (project / "folder").symlink_to(outside.parent)
    (project / "broken.cpp").symlink_to("missing")
    os.link(outside, project / "hard.cpp")
    os.mkfifo(project / "pipe.cpp")
    if os.geteuid() == 0:
        os.chown(project / "a.cpp", 1234, 1234)
    (project / "a.cpp").chmod(0o554)
    before = (project / "a.cpp").stat()

    findings = gpubuild.json("patch", project, *TARGET)["findings"]
    assert [(f["id"], f["file"]) for f in findings] == [
        ("source-file-skipped", name) for name in ("folder/shared.cpp", "outer.cpp")
    ]
    assert outside.read_text() == OLD
    assert (project / "inner.cpp").is_symlink()
    assert (project / "inner.cpp").read_text() == NEW
    after = (project / "a.cpp").stat()
    assert (after.st_mode, after.st_uid) == (before.st_mode, before.st_uid)


def test_odd_names_survive_git_and_the_journal(gpubuild, tmp_path):
    files = dict.fromkeys(["a b.cpp", 'q"\t\\.cpp', "é%41.cpp", os.fsdecode(b"\xff.cpp")], OLD)
    project = write_tree(tmp_path / "p", files)
    gpubuild.shell("git", "init", "-q", cwd=project)
    gpubuild.shell("git", "add", ".", cwd=project)
    gpubuild.shell(
        "sh", "-c", '"$@" | git apply --check', "sh", PROGRAM, "patch", ".", "--diff", *TARGET, cwd=project
    )
    gpubuild("patch", project, *TARGET)
    assert "??" not in gpubuild.shell("git", "status", "--porcelain", cwd=project).stdout
    gpubuild("patch", project, "--revert")
    assert read_tree(project) == dict.fromkeys(files, OLD.encode())


def test_what_cannot_be_read_safely_is_named_and_left(gpubuild, tmp_path):
    files = {
        "deep.cpp": OLD + "(" * 300,
        "deep_if.cpp": OLD + "#if A\n" * 300,
        "mac.cpp": OLD.replace("\n", "\r"),
        "wide.cpp": OLD.encode("utf-16"),
    }
    project = write_tree(tmp_path / "p", files | {"huge.cpp": OLD})
    os.truncate(project / "huge.cpp", 65 << 20)
    result = gpubuild.json("patch", project, *TARGET)
    assert result["edits"] == []
    assert sorted(f["file"] for f in result["findings"]) == sorted([*files, "huge.cpp"])
    assert set(ids(result, "warning")) == {"source-file-skipped"}


def test_environments_and_build_output_are_not_source(gpubuild, tmp_path):
    folders = ["venv/x", ".hidden", "build/lib.linux", "out", "libtorch/include"]
    marks = {"venv/pyvenv.cfg": "", "out/CMakeCache.txt": "", "libtorch/build-hash": ""}
    project = write_tree(tmp_path / "p", {f"{folder}/a.cpp": OLD for folder in folders} | marks)
    assert gpubuild.json("patch", project, *TARGET)["edits"] == []


def test_revert_undoes_every_run_and_keeps_later_edits(gpubuild, project):
    gpubuild("patch", project, *TARGET, "--only", "thc-removed")
    write(project / "a.cpp", "// mine\n" + (project / "a.cpp").read_text())
    gpubuild("patch", project, *TARGET)
    write(project / "a.cpp", (project / "a.cpp").read_text() + "int mine;\n")
    overlapping = NEW.replace("CHECK(n)", "CHECK(n > 0)")
    write(project / "src/z.cu", overlapping)

    result = gpubuild.json("patch", project, "--revert", code=1)
    assert (project / "a.cpp").read_text() == "// mine\n" + OLD + "int mine;\n"
    assert [(f["id"], f["file"]) for f in result["findings"]] == [("revert-conflict", "src/z.cu")]
    assert (project / "src/z.cu").read_text() == overlapping

    write(project / "src/z.cu", NEW)
    gpubuild("patch", project, "--revert")
    assert (project / "src/z.cu").read_text() == OLD


def with_fault(gpubuild, fault, *arguments):
    """Runs gpubuild with a fault at one of its renames, which are what puts each file in place."""
    strace = ["strace", "-f", "-o", os.devnull, "-e", "trace=/rename", "-e", f"inject=/rename:{fault}"]
    return gpubuild.shell(*strace, PROGRAM, *arguments, code=None).returncode


@pytest.mark.parametrize("command", [TARGET, ["--revert"]], ids=["patch", "revert"])
@pytest.mark.parametrize(
    "fault", ["error=ENOSPC:when={}", "error=ENOSPC:when={}+", "signal=INT:when={}", "signal=KILL:when={}"]
)
def test_a_fault_at_any_moment_loses_nothing(gpubuild, tmp_path, command, fault):
    old = dict.fromkeys(["a.cpp", "b.cpp", "c.cpp"], OLD.encode())
    new = dict.fromkeys(old, NEW.encode())
    reported = 0
    for moment in range(1, 30):
        project = write_tree(tmp_path / str(moment), old)
        if command != TARGET:
            gpubuild("patch", project, *TARGET)
        if with_fault(gpubuild, fault.format(moment), "patch", project, *command) == 0:
            break
        whole = {name: text for name, text in read_tree(project).items() if name in old} in (old, new)
        unfinished = "patch-unfinished" in ids(gpubuild.json("patch", project, "--check", *TARGET, code=None))
        assert whole or unfinished
        reported += unfinished
        if moment % 2:
            gpubuild("patch", project, *TARGET)
            assert read_tree(project) == new
        gpubuild("patch", project, "--revert")
        assert read_tree(project) == old
    assert 5 < moment < 29
    assert bool(reported) == ("KILL" in fault or "+" in fault)


def test_two_runs_at_once_do_not_interleave(gpubuild, tmp_path):
    old = {f"{n}.cpp": (OLD + f"// {n}\n").encode() for n in range(40)}
    project = write_tree(tmp_path / "p", old)
    choices = [["--only", "thc-removed"], ["--only", "at-check-removed"], [], []]
    runs = [
        subprocess.Popen([PROGRAM, "patch", project, "-q", *TARGET, *flags], env=gpubuild.env)
        for flags in choices
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert all(text.startswith(NEW.encode()) for text in read_tree(project).values())
    gpubuild("patch", project, "--revert")
    assert read_tree(project) == old


@pytest.mark.parametrize("path", ["../outside.cpp", "{outside}", "link/outside.cpp", ".git/config"])
def test_a_journal_cannot_name_a_file_outside_the_sources(gpubuild, project, tmp_path, path):
    gpubuild("patch", project, *TARGET)
    victims = [write(tmp_path / "outside.cpp", NEW), write(project / ".git/config", NEW)]
    (project / "link").symlink_to(tmp_path)
    write(
        journal_of(project),
        journal_of(project).read_text().replace("src/z.cu", path.format(outside=victims[0])),
    )
    assert "refusing to write" in gpubuild("patch", project, "--revert", code=2).stderr
    assert [file.read_text() for file in (*victims, project / "a.cpp")] == [NEW] * 3


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda p: write(journal_of(p), '{"version": 2}'), "has format 2"),
        (lambda p: write(journal_of(p), '{"version": 1, "pending": [3]}'), "is damaged"),
        (
            lambda p: [write(blob, "other") for blob in (p / ".gpubuild/blobs").iterdir()],
            "missing or altered",
        ),
        (lambda p: (p / ".gpubuild").symlink_to((p / ".gpubuild").rename(p.parent / "moved")), "is a link"),
    ],
)
def test_a_damaged_journal_changes_nothing(gpubuild, project, damage, message):
    gpubuild("patch", project, *TARGET)
    damage(project)
    assert message in gpubuild("patch", project, "--revert", code=2).stderr
    assert (project / "a.cpp").read_text() == NEW
