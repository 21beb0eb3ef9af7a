"""What a repair keeps, what it can be reverted after, and what it says of files that it cannot edit."""

import json
import os
import re
import shutil
import stat
import struct
import tempfile
from pathlib import Path

import pytest
from driver import PROGRAM, ROOT, ids, write
from rule_examples import read_tree, write_tree

TARGET = ["--cuda", "13.0", "--torch", "2.11"]
OLD = "void f() { cudaThreadSynchronize(); }\n"
NEW = OLD.replace("Thread", "Device")
ACL = "system.posix_acl_access"
NOBODY = 65534


@pytest.fixture
def project(tmp_path):
    return write_tree(tmp_path / "p", {"a.cu": OLD, "sub/b.cu": OLD})


@pytest.fixture
def git(gpubuild, project):
    def run(*words):
        gpubuild.shell("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words, cwd=project)

    run("init", "-b", "main")
    run("add", ".")
    run("commit", "-m", "first")
    return run


@pytest.fixture
def user(gpubuild):
    """Runs gpubuild without root's rights, in `user.folder`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = shutil.copy(PROGRAM, folder)
        drop = []
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
            drop = ["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]

        def run(*arguments, **options):
            return gpubuild.shell(*drop, program, *arguments, cwd=folder, HOME=folder / "home", **options)

        run.folder = folder
        yield run


needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")


def texts(project):
    return [(project / name).read_text() for name in ("a.cu", "sub/b.cu")]


def skipped(document):
    return {f["file"]: f["severity"] for f in document["findings"] if f["id"] == "source-file-skipped"}


def acl_for(reader):
    entries = [(1, 6, -1), (2, 6, reader), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def permissions(path):
    info = path.stat()
    return (
        info.st_mode,
        info.st_uid,
        info.st_gid,
        {name: os.getxattr(path, name) for name in os.listxattr(path)},
    )


def with_odd_permissions(path):
    if os.geteuid() == 0:
        os.chown(path, 1234, 4321)
    os.setxattr(path, "user.note", b"\xff\0%41")
    os.setxattr(path, ACL, acl_for(77))
    path.chmod(0o560)
    return permissions(path)


def traced(gpubuild, calls, *arguments):
    log = gpubuild.folder / "trace"
    gpubuild.shell("strace", "-fy", "-o", log, "-e", f"trace={calls}", PROGRAM, *arguments)
    return log.read_text().splitlines()


@pytest.mark.parametrize("count", [2, 200])
def test_each_step_is_on_the_disk_before_the_next(gpubuild, tmp_path, count):
    project = write_tree(tmp_path / "p", {f"src/{n}.cu": f"{OLD}// {n}\n" for n in range(count)})
    flushes = 0
    flushed = set()
    renamed = {}  # what a power cut could still take back, by its folder
    steps = []
    for line in traced(gpubuild, "/rename,fsync,syncfs,openat", "patch", project, *TARGET):
        paths = re.findall(r'"(/[^"]*)"', line) or re.findall(r"<(/[^>]*)>", line)
        if "O_EXCL" in line:
            flushed.discard("all")
        elif "sync" in line.split("(")[0] and paths:
            flushes += 1
            flushed.add("all" if "syncfs" in line else paths[0])
            renamed = {} if "syncfs" in line else {k: v for k, v in renamed.items() if k != paths[0]}
        elif (
            "rename" in line.split("(")[0] and paths[1].startswith(f"{project}/") and ".gitig" not in paths[1]
        ):
            folder = Path(paths[1]).parent
            assert flushed & {"all", paths[0]}, line
            assert set(renamed) <= {str(folder)}, line
            renamed[str(folder)] = line
            steps += [folder.name] if steps[-1:] != [folder.name] else []
    assert steps == ["blobs", ".gpubuild", "src", ".gpubuild"]
    assert renamed == {}
    assert flushes < 50


def test_acls_and_attributes_are_kept_and_none_is_gained(gpubuild, project):
    before = [with_odd_permissions(project / "a.cu"), permissions(project / "sub/b.cu")]
    os.setxattr(project / "sub", "system.posix_acl_default", acl_for(88))
    for flags, text in ((TARGET, NEW), (["--revert"], OLD)):
        gpubuild("patch", project, *flags)
        assert texts(project) == [text, text]
        assert [permissions(project / name) for name in ("a.cu", "sub/b.cu")] == before


def test_a_removed_or_renamed_file_keeps_its_permissions(gpubuild, project, tmp_path):
    before = with_odd_permissions(project / "a.cu")
    with_odd_permissions(project / "sub/b.cu")
    diff = f"diff --git a/a.cu b/a.cu\n--- a/a.cu\n+++ /dev/null\n@@ -1 +0,0 @@\n-{OLD}"
    diff += "diff --git a/sub/b.cu b/c.cu\nrename from sub/b.cu\nrename to c.cu\n"
    gpubuild("patch", project, "--from", write(tmp_path / "d.diff", diff))
    assert list(read_tree(project)) == ["c.cu"]
    assert permissions(project / "c.cu") == before
    gpubuild("patch", project, "--revert")
    assert [permissions(project / name) for name in ("a.cu", "sub/b.cu")] == [before, before]


@pytest.mark.parametrize(("private", "mode"), [("sub/b.cu", 0o600), ("sub", 0o700)])
def test_saved_copies_are_as_private_as_the_file(gpubuild, project, tmp_path, private, mode):
    write(project / "sub/b.cu", OLD + "// hunter2\n")
    (project / private).chmod(mode)
    gpubuild("patch", project, *TARGET)
    copies = [path for path in tmp_path.rglob("blobs/*") if "hunter2" in path.read_text()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in copies] == [0o600] * 4


def test_a_stashed_patch_can_be_reverted_when_it_is_back(gpubuild, project, git):
    gpubuild("patch", project, *TARGET)
    git("stash")
    assert ids(gpubuild.json("patch", project, "--revert"), "note") == ["repair-not-present"]
    git("stash", "pop")
    gpubuild("patch", project, "--revert")
    assert texts(project) == [OLD, OLD]
    assert not (project / ".gpubuild").exists()


def test_each_branch_gets_its_own_patch_reverted(gpubuild, project, git):
    other = OLD.replace("f()", "g(int)")
    git("branch", "other")
    gpubuild("patch", project, *TARGET)
    git("commit", "-am", "patched")
    git("checkout", "other")
    write(project / "a.cu", other)
    gpubuild("patch", project, *TARGET)
    git("commit", "-am", "patched too")
    for branch, expected in (("main", [OLD, OLD]), ("other", [other, OLD])):
        git("checkout", "-f", branch)
        gpubuild("patch", project, "--revert")
        assert texts(project) == expected


@pytest.mark.parametrize("clean", ["git clean -xffd", "rm -rf .gpubuild"])
@pytest.mark.parametrize("patched", [".", "sub"])
def test_the_journal_outlives_a_clean_step(gpubuild, project, git, clean, patched):
    gpubuild("patch", project / patched, *TARGET)
    gpubuild.shell("sh", "-c", clean, cwd=project / patched)
    assert not (project / patched / ".gpubuild").exists()
    gpubuild("patch", project, "--revert")
    assert texts(project) == [OLD, OLD]
    assert list((gpubuild.folder / "home/.local/state/gpubuild/journals").iterdir()) == []


def test_a_new_checkout_does_not_inherit_the_old_ones_journal(gpubuild, project, tmp_path):
    gpubuild("patch", project, *TARGET)
    shutil.rmtree(project)
    write_tree(project, {"a.cu": NEW, "sub/b.cu": NEW})
    assert gpubuild.json("patch", project, "--revert")["reverted"] == []
    gpubuild("patch", write_tree(tmp_path / "q", {"a.cu": OLD}), *TARGET)
    assert len(list((gpubuild.folder / "home/.local/state/gpubuild/journals").iterdir())) == 1


def test_a_home_that_cannot_be_written_stops_no_repair(gpubuild, project, tmp_path):
    result = gpubuild("patch", project, *TARGET, HOME=write(tmp_path / "a file", ""))
    assert "second copy" in result.stderr
    assert texts(project) == [NEW, NEW]


def test_a_subfolder_reverts_its_part_of_the_patch_above(gpubuild, project):
    gpubuild("patch", project, *TARGET)
    assert gpubuild.json("patch", project / "sub", "--revert")["reverted"] == ["b.cu"]
    assert texts(project) == [NEW, OLD]
    assert gpubuild.json("patch", project, "--revert")["reverted"] == ["a.cu"]


@pytest.mark.parametrize("order", [(".", "sub"), ("sub", ".")])
@pytest.mark.parametrize("start", [".", "sub"])
def test_two_journals_may_have_changed_one_line(gpubuild, project, order, start):
    line = "void f() { AT_CHECK(1); cudaThreadSynchronize(); }\n"
    write(project / "sub/b.cu", line)
    gpubuild("patch", project / order[0], *TARGET, "--only", "at-check-removed")
    gpubuild("patch", project / order[1], *TARGET)
    assert gpubuild.json("patch", project / start, "--revert")["findings"] == []
    assert (project / "sub/b.cu").read_text() == line


@needs_root
def test_a_strangers_journal_in_a_folder_above_is_not_used(gpubuild, project):
    gpubuild("patch", project, *TARGET)
    os.chown(project / ".gpubuild", 1234, 1234)
    assert gpubuild.json("patch", project / "sub", "--revert")["reverted"] == []


@needs_root
def test_a_user_can_go_on_after_root(gpubuild, user):
    project = write_tree(user.folder / "p", {"a.cu": OLD, "sub/b.cu": OLD})
    gpubuild.shell("chown", "-R", f"{NOBODY}:{NOBODY}", project)
    diff = write(user.folder / "d.diff", "--- /dev/null\n+++ b/new/c.h\n@@ -0,0 +1 @@\n+int c;\n")
    for flags in (TARGET, ["--from", diff]):
        gpubuild.shell("sh", "-c", 'umask 077; "$@"', "sh", PROGRAM, "patch", project, *flags)
    assert {path.stat().st_uid for path in project.rglob("*")} == {NOBODY}
    user("patch", project, "--revert")
    assert texts(project) == [OLD, OLD]
    user("patch", project, *TARGET)
    assert texts(project) == [NEW, NEW]


@needs_root
def test_the_owner_of_a_tree_gets_no_copy_of_roots_private_file(gpubuild, project):
    os.chown(project, NOBODY, NOBODY)
    (project / "a.cu").chmod(0o600)
    for flags in (["--exclude", "sub"], []):
        gpubuild("patch", project, *TARGET, *flags)
        assert {blob.stat().st_uid for blob in project.glob(".gpubuild/blobs/*")} == {0}


def test_undoing_a_killed_patch_does_not_list_a_folder_for_each_file(gpubuild, tmp_path):
    files = {f"{n}.cu": OLD.encode() for n in range(200)}
    project = write_tree(tmp_path / "p", files)
    kill = ["strace", "-f", "-o", os.devnull, "-e", "inject=/rename:signal=KILL:when=100"]
    gpubuild.shell(*kill, PROGRAM, "patch", project, *TARGET, code=None)
    assert NEW.encode() in read_tree(project).values()
    assert len(traced(gpubuild, "getdents64", "patch", project, "--revert")) < 100
    assert read_tree(project) == files


def test_a_journal_of_the_first_release_opens_whole(gpubuild, tmp_path):
    saved = json.loads((ROOT / "tests/data/journal-format-1.json").read_text())
    project = write_tree(tmp_path / "p", saved["patched"])
    assert gpubuild.json("patch", project, "--revert")["findings"] == []
    assert read_tree(project) == {name: text.encode() for name, text in saved["original"].items()}
    assert not (project / ".gpubuild").exists()


UNEDITABLE = {
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "cr": lambda text: ("// a\n" + text).replace("\n", "\r").encode(),
    "cr-and-a-last-lf": lambda text: ("// a\n\n" + text).replace("\n", "\r").encode() + b"\n",
    "large": lambda text: b" " * (65 << 20) + text.encode(),
}


@pytest.mark.parametrize("form", UNEDITABLE)
def test_check_fails_on_a_skipped_file_only_if_it_needs_a_repair(gpubuild, tmp_path, form):
    project = write_tree(tmp_path / "p", {"k.cu": UNEDITABLE[form](OLD)})
    assert skipped(gpubuild.json("patch", project, "--check", *TARGET, code=1)) == {"k.cu": "error"}
    assert skipped(gpubuild.json("patch", project, *TARGET)) == {"k.cu": "warning"}
    assert read_tree(project) == {"k.cu": UNEDITABLE[form](OLD)}
    gpubuild("patch", project, "--check", *TARGET, "--exclude", "k.cu")
    write_tree(project, {"k.cu": UNEDITABLE[form](NEW + "// cudaThreadSynchronize()\n")})
    assert gpubuild.json("patch", project, "--check", *TARGET)["findings"] == []


def test_links_are_followed_to_see_whether_they_matter(gpubuild, tmp_path):
    write_tree(tmp_path, {"shared/k.cu": OLD, "far/k.cu": OLD, "fine/k.cu": NEW, "env/k.cu": OLD})
    write(tmp_path / "env/pyvenv.cfg", "")
    project = write_tree(tmp_path / "p", {"own/k.cu": OLD, ".hidden/k.cu": OLD})
    links = {"src": "../shared", "src/deeper": "../far", "src/loop": ".", "fine": "../fine", "env": "../env"}
    for name, target in (
        links | {"alias": "own", "up": "..", "shown": ".hidden", "k.cu": ".hidden/k.cu"}
    ).items():
        (project / name).symlink_to(target)
    expected = {"src/k.cu", "src/deeper/k.cu", "shown/k.cu", "k.cu"}
    assert set(skipped(gpubuild.json("patch", project, *TARGET))) == expected
    assert (tmp_path / "shared/k.cu").read_text() == OLD
    gpubuild("patch", project, "--check", *TARGET, code=1)
    gpubuild(
        "patch", project, "--check", *TARGET, "--exclude", "src", "--exclude", "shown", "--exclude", "./k.cu"
    )


def test_a_linked_folder_too_large_to_look_through_is_named(gpubuild, tmp_path):
    write_tree(tmp_path / "data", {f"{n}.jpg": "" for n in range(20001)})
    project = write_tree(tmp_path / "p", {"k.cu": NEW})
    (project / "data").symlink_to("../data")
    assert skipped(gpubuild.json("patch", project, "--check", *TARGET)) == {"data/": "note"}
    write(tmp_path / "data/k.cu", OLD)
    assert skipped(gpubuild.json("patch", project, "--check", *TARGET, code=1)) == {"data/": "error"}


def test_what_may_not_be_read_fails_the_check(user):
    project = write_tree(user.folder / "p", {"a.cu": OLD, "sub/b.cu": OLD, "notes.txt": ""})
    for name in ("a.cu", "sub", "notes.txt"):
        (project / name).chmod(0)
    document = json.loads(user("patch", project, "--check", "--json", *TARGET, code=1).stdout)
    assert skipped(document) == {"a.cu": "error", "sub/": "error"}
    user("patch", project, "--check", *TARGET, "--exclude", "sub", "--exclude", "a.cu")


HALVES = [("shift_jis", "機能"), ("cp932", "ｱ表"), ("gbk", "啊乗"), ("big5", "成功")]


@pytest.mark.parametrize(("encoding", "word"), [*HALVES, ("latin-1", 'é\\"')])
def test_python_is_read_in_the_encoding_that_it_declares(gpubuild, tmp_path, encoding, word):
    text = f'# -*- coding: {encoding} -*-\nimport numpy as np\nprint("{word}", np.float(1), "np.float")\n'
    project = write_tree(tmp_path / "p", {"a.py": text.encode(encoding)})
    gpubuild("patch", project, *TARGET)
    assert (project / "a.py").read_text(encoding) == text.replace("np.float(1)", "float(1)")


@pytest.mark.parametrize(("encoding", "word"), HALVES)
def test_cpp_is_edited_only_where_its_encoding_makes_no_difference(gpubuild, tmp_path, encoding, word):
    files = {
        "string.cu": f'void f() {{ g("{word}", "cudaThreadSynchronize()"); }}\n',
        "comment.cu": f"// {word}\n{OLD}",
        "clear.cu": f'// {word}\n\nauto s = "{word}.";\n{OLD}',
    }
    project = write_tree(tmp_path / "p", {name: text.encode(encoding) for name, text in files.items()})
    assert set(skipped(gpubuild.json("patch", project, *TARGET))) == {"string.cu", "comment.cu"}
    files["clear.cu"] = files["clear.cu"].replace(OLD, NEW)
    assert read_tree(project) == {name: text.encode(encoding) for name, text in files.items()}


@pytest.mark.parametrize("row", ["1,2,3,4,5,6,7,8,9,0,\n", "{-1.5f,{2,3}}, // row\n"])
def test_a_large_table_takes_memory_in_proportion(gpubuild, tmp_path, row):
    table = "float w[] = {\n" + row * (10_000_000 // len(row)) + "#if 0\n" + OLD + "#endif\n};\n"
    project = write_tree(tmp_path / "p", {"w.cu": table + OLD})
    measure = (
        "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    )
    result = gpubuild.shell("python3", "-c", measure, PROGRAM, "patch", project, *TARGET)
    assert (project / "w.cu").read_text() == table + NEW
    if "sanitize" not in str(PROGRAM):
        assert int(result.stdout.split()[-1]) * 1024 < 15 * len(table)


def test_a_diff_hides_a_password_and_an_export_keeps_it(gpubuild, project, tmp_path):
    write(project / "a.cu", "// https://me:s3cret@example.com\n" + OLD)
    result = gpubuild("patch", project, "--diff", *TARGET)
    assert "https://***@example.com" in result.stdout
    assert "--export" in result.stderr
    gpubuild("patch", project, "--export", tmp_path / "series", *TARGET)
    assert "s3cret" in (tmp_path / "series").read_text()
