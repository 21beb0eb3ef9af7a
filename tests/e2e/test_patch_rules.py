"""Every rule's examples, run through the command line."""

import sys

import pytest
from driver import PROGRAM, ROOT
from rule_examples import load_examples, load_rules, read_tree, write_tree

EXAMPLES = load_examples()


def plain(name, text):
    return text.encode()


def saved_on_windows(name, text):
    """With a BOM, CRLF, and a last line that is a GBK comment with no line end."""
    is_script = name.endswith((".py", ".txt", ".cmake", "Makefile"))
    comment = (b"# " if is_script else b"// ") + "注释".encode("gbk")
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + comment


@pytest.mark.parametrize("saved", [plain, saved_on_windows])
@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_example(gpubuild, tmp_path, example, saved):
    before = {name: saved(name, text) for name, text in example.before.items()}
    after = {name: saved(name, text) for name, text in example.after.items()}
    project, copy = write_tree(tmp_path / "project", before), write_tree(tmp_path / "copy", before)
    flags = [*example.flags, "--only", example.rule]
    reports = example.settings.get("reports")
    code = int(reports == "error")

    diff = gpubuild.shell(
        "sh", "-c", '"$@" >diff', "sh", PROGRAM, "patch", project, "--diff", *flags, code=code
    )
    assert read_tree(project) == before, diff.stderr
    if before != after:
        gpubuild.shell("git", "apply", tmp_path / "diff", cwd=copy)
    assert read_tree(copy) == after

    result = gpubuild.json("patch", project, *flags, code=code)
    assert read_tree(project) == after
    assert {edit["file"] for edit in result["edits"]} == {
        name for name in before if before[name] != after[name]
    }
    assert {(f["id"], f["severity"]) for f in result["findings"]} == (
        {(example.rule, reports)} if reports else set()
    )
    assert gpubuild.json("patch", project, "--check", *flags, code=code)["edits"] == []

    gpubuild("patch", project, "--revert")
    assert read_tree(project) == before


def test_every_rule_has_a_reason_and_an_example_that_it_acts_on():
    acted = {e.rule for e in EXAMPLES if e.before != e.after or "reports" in e.settings}
    assert [rule["id"] for rule in load_rules() if not rule["reason"] or rule["id"] not in acted] == []


def test_the_rules_page_is_current(gpubuild):
    page = gpubuild.shell(sys.executable, ROOT / "scripts/rules_page.py", PROGRAM).stdout
    assert page == (ROOT / "docs/rules.md").read_text(), "run ./dev docs"
