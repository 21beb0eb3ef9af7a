"""What users install: the wheel, the archive, the man page and the completions."""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from driver import PROGRAM, ROOT, write
from stand_ins import isolate

sys.path.insert(0, str(ROOT / "scripts"))
import reference  # noqa: E402

PACKAGING = ROOT / "packaging"


def test_the_generated_files_are_current():
    for path, content in reference.generated_files(PROGRAM).items():
        assert path.read_text() == content, "run ./dev docs"


def test_the_wheel_installs_and_builds_old_source_outside_the_checkout(gpubuild, installed):
    # The compiler and flags of the release preset, at the same depth, so that ccache has every object.
    options = ["--config-settings=build-dir=build/wheel", "--config-settings=cmake.define.GPUBUILD_WERROR=ON"]
    options.append("--config-settings=cmake.define.CMAKE_CXX_COMPILER=c++")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-build-isolation", *options, "-w", gpubuild.folder, ROOT], check=True)
    (wheel,) = gpubuild.folder.glob("gpubuild-*-py3-none-linux_*.whl")
    venv = gpubuild.folder / "venv"
    gpubuild.shell(sys.executable, "-m", "venv", "--without-pip", venv)
    gpubuild.shell(*pip, "--python", venv / "bin/python", "install", "--no-index", wheel)
    assert (venv / "bin/gpubuild").read_bytes()[:4] == b"\x7fELF"
    assert (venv / "share/man/man1/gpubuild.1").exists()

    isolate(gpubuild)
    write(
        gpubuild.folder / "old/k.cu",
        "__global__ void k() {}\nint main() { k<<<1, 1>>>(); cudaThreadSynchronize(); }\n",
    )
    build = [
        venv / "bin/gpubuild",
        "build",
        "old",
        "--python",
        installed("torch"),
        "--arch",
        "7.5",
        "--quick",
    ]
    result = gpubuild.shell(*build, "--", "nvcc", "k.cu", "-o", "k", PATH="/usr/bin:/bin")
    assert "device code for 7.5" in result.stdout


def test_the_archive_holds_the_program_its_manual_and_every_licence(gpubuild):
    gpubuild.shell("cpack", "--config", ROOT / "build/release/CPackConfig.cmake", "-B", gpubuild.folder)
    (archive,) = gpubuild.folder.glob("gpubuild-*.tar.gz")
    with tarfile.open(archive) as contents:
        names = {name.partition("/")[2] for name in contents.getnames()}
    assert {"bin/gpubuild", "share/man/man1/gpubuild.1", "share/zsh/site-functions/_gpubuild"} <= names
    assert {
        f"share/doc/gpubuild/licenses/{name}" for name in os.listdir(ROOT / "third_party/licenses")
    } <= names


def test_an_archive_with_another_hash_is_refused(gpubuild):
    write(gpubuild.folder / "archives/CLI11-2.7.2.tar.gz", "something else")
    options = ["-DGPUBUILD_PINNED=ON", f"-DGPUBUILD_ARCHIVES={gpubuild.folder}/archives"]
    result = gpubuild.shell("cmake", "-S", ROOT, "-B", "build", *options, code=1)
    assert "is not the pinned release" in " ".join(result.stderr.split())


def test_the_man_page_renders_without_warnings(gpubuild):
    result = gpubuild.shell("groff", "-man", "-Tascii", "-P-cbou", "-ww", PACKAGING / "gpubuild.1")
    assert result.stderr == ""
    assert "--host-compiler VERSION|PATH" in result.stdout


ZSH_TAB = """zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($PWD \\$fpath); autoload compinit; compinit -u -D; gpubuild() { print DONE\\${:-:} \\$@[-1] }"
zpty -w shell "$1"$'\\t'
zpty -r shell output '*DONE: *'$'\\n'
print -- ${${output##*DONE: }%%$'\\r'*}
"""


@pytest.mark.parametrize("shell", ["bash", "fish", "zsh", "pwsh"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [("gpubuild doc", "doctor"), ("gpubuild build --ins", "--install"), ("gpubuild env --shell az", "azure")],
)
def test_completion(gpubuild, installed, shell, line, expected):
    if shell == "bash":
        setup = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}"
        command = ["bash", "-c", f'. {PACKAGING}/gpubuild.bash; {setup}; _gpubuild; echo "${{COMPREPLY[@]}}"']
    elif shell == "fish":
        command = ["fish", "-c", f"source {PACKAGING}/gpubuild.fish; complete -C '{line}' | cut -f1"]
    elif shell == "zsh":
        shutil.copy(PACKAGING / "gpubuild.zsh", gpubuild.folder / "_gpubuild")
        command = ["timeout", "60", "zsh", "-f", "-c", ZSH_TAB, "zsh", line]
    else:
        matches = f"(TabExpansion2 '{line}' {len(line)}).CompletionMatches.CompletionText"
        command = [
            installed("powershell") / "bin/pwsh",
            "-NoProfile",
            "-Command",
            f". {PACKAGING}/gpubuild.ps1; {matches}",
        ]
    assert gpubuild.shell(*command, DOTNET_ROOT=installed("powershell") / "lib/dotnet").stdout.split() == [
        expected
    ]
