import pytest
from driver import ids, write
from rule_examples import read_tree


def change(path, old="b", new="c"):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n a\n-{old}\n+{new}\n"


@pytest.fixture
def project(tmp_path):
    for name in ("lib/one.c", "lib/two.c"):
        write(tmp_path / "p" / name, "a\nb\n")
    return tmp_path / "p"


def test_a_git_diff_is_previewed_applied_once_and_reverted(gpubuild, project, tmp_path):
    before = read_tree(project)
    script = """cp -r p q && cd q && git init -q && git add . && echo c >>lib/one.c && mv lib/two.c 'lib/é 2.c' &&
        echo new >new.txt && tree=$(git write-tree) && git add -A && git diff --cached -M $tree >../d && rm -rf .git"""
    gpubuild.shell("sh", "-c", script)
    assert gpubuild.json("patch", project, "--from", "d", "--check", code=1)["edits"]
    assert read_tree(project) == before
    gpubuild("patch", project, "--from", "d")
    assert read_tree(project) == read_tree(tmp_path / "q")
    assert "already applied" in gpubuild("patch", project, "--from", "d").stdout
    gpubuild("patch", project, "--revert")
    assert read_tree(project) == before


@pytest.mark.parametrize("path", ["lib/one.c", "one.c", "repo/lib/one.c"])
def test_the_diff_may_come_from_another_folder_and_sit_in_prose(gpubuild, project, tmp_path, path):
    write(tmp_path / "d", f"\ufeffTry this:\n\n{change(path)}Thanks!\n".replace("\n", "\r\n"))
    gpubuild("patch", project, "--from", "d")
    assert (project / "lib/one.c").read_bytes() == b"a\nc\n"


def test_one_refused_hunk_leaves_every_file(gpubuild, project, tmp_path):
    before = read_tree(project)
    write(tmp_path / "d", change("lib/one.c") + change("lib/two.c", "absent"))
    assert ids(gpubuild.json("patch", project, "--from", "d", code=1)) == ["diff-does-not-fit"]
    assert read_tree(project) == before


@pytest.mark.parametrize("path", ["../outside.c", "link.c", "up/outside.c", ".git/config"])
def test_no_write_leaves_the_project(gpubuild, project, tmp_path, path):
    outside = write(tmp_path / "outside.c", "a\nb\n")
    (project / "link.c").symlink_to(outside)
    (project / "up").symlink_to(tmp_path)
    write(tmp_path / "d", change(path))
    assert "no file of the project" in gpubuild("patch", project, "--from", "d", code=2).stderr
    assert outside.read_text() == "a\nb\n"


@pytest.mark.parametrize(
    ("data", "reason"), [(b"hello\n", "no unified diff"), (change("x").encode("utf-16"), "UTF-16")]
)
def test_what_is_no_diff_is_named(gpubuild, project, tmp_path, data, reason):
    (tmp_path / "d").write_bytes(data)
    assert reason in gpubuild("patch", project, "--from", "d", code=2).stderr
