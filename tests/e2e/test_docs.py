"""The manual's commands run, and its links lead somewhere."""

import re
import shutil

import pytest
from driver import PROGRAM, ROOT, script, write
from stand_ins import isolate, toolkit

PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "third_party/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
FOLDERS = ["DIR", "some-project", "darknet", "maskrcnn-benchmark"]


def documented_commands():
    blocks = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)]
    lines = [line.split("  #")[0].strip() for block in blocks for line in block.splitlines()]
    return sorted({line for line in lines if re.search(r"(^|[(|] ?)gpubuild ", line)})


@pytest.mark.parametrize("line", documented_commands())
def test_gpubuild_accepts_every_documented_command(gpubuild, line):
    """On a stand-in machine, so that it is quick: a command may find problems, but never bad usage."""
    system = isolate(gpubuild)
    toolkit(system / "usr/local/cuda-12.4", "12.4.131")
    statuses = write(gpubuild.folder / "statuses", "")
    script(system / "usr/bin/gpubuild", f'{PROGRAM} "$@"\necho $? >> {statuses}')
    for tool in ("make", "cmake", "python", "pip"):
        script(system / "usr/bin" / tool, "")
    work = gpubuild.folder / "work"
    for folder in [".", *FOLDERS]:
        write(work / folder / ("Makefile" if "--option" in line else "setup.py"), "")
    write(work / "build.log", 'k.cu(1): error: identifier "AT_CHECK" is undefined\n')
    shutil.copy(ROOT / "tests/data/many-toolchains.json", work / "machine.json")

    other_shells = "".join(
        f"{name}() {{ /bin/cat; }}; " for name in ("source", "Out-String", "Invoke-Expression")
    )

    result = gpubuild.shell("/bin/bash", "-c", other_shells + line, cwd=work, code=None)

    assert statuses.read_text().split()
    assert set(statuses.read_text().split()) <= {"0", "1", "3"}, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"(?<!\\)\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
