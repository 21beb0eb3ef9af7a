"""What users install: the wheel, the archive, the man page and the completions."""

import hashlib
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


def configure(gpubuild, *options, **keywords):
    result = gpubuild.shell("cmake", "-S", ROOT, "-B", "build", *options, PATH=os.environ["PATH"], **keywords)
    return " ".join(result.stderr.split())


def test_the_generated_files_are_current():
    for path, content in reference.generated_files(PROGRAM).items():
        assert path.read_text() == content, "run ./dev docs"


def test_the_wheel_installs_and_builds_old_source_outside_the_checkout(gpubuild, installed):
    # The compiler and flags of the release preset, at the same depth, so that ccache has every object.
    options = ["build-dir=build/wheel", "cmake.args=--preset=release", "cmake.define.GPUBUILD_TESTS=OFF"]
    options += ["cmake.define.CMAKE_CXX_COMPILER=" + os.environ.get("CXX", "c++")]
    options = [f"--config-settings={option}" for option in options]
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
    gpubuild.shell(
        shutil.which("cpack"), "--config", ROOT / "build/release/CPackConfig.cmake", "-B", gpubuild.folder
    )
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
    assert "is not the pinned release" in configure(gpubuild, *options, code=1)


def test_the_pinned_archives_are_unpacked_to_their_headers(gpubuild):
    """With stand-ins under the real archives' names, in a copy that pins the stand-ins' hashes."""
    third_party = shutil.copytree(ROOT / "third_party", gpubuild.folder / "source")
    rows = [row.split() for row in (third_party / "releases.txt").read_text().splitlines() if row[0] != "#"]
    tops = ["CLI11-{}", "json-{}", "spdlog-{}", "fmt-{}", "xxHash-{}", "boost_{}", "toml11-{}"]
    for row, top in zip(rows, tops, strict=True):
        top = top.format(row[1].replace(".", "_") if "boost" in top else row[1])
        write(gpubuild.folder / top / row[2].replace("*", ".hpp"), "")
        archive = f"{top}.tar.{row[3].rpartition('.')[2]}"
        gpubuild.shell("tar", "-cf", archive, top)
        row[4] = hashlib.sha256((gpubuild.folder / archive).read_bytes()).hexdigest()
    write(third_party / "releases.txt", "".join(" ".join(row) + "\n" for row in rows))
    write(
        third_party / "show.cmake",
        'cmake_minimum_required(VERSION 4.4)\ninclude(pinned.cmake)\nmessage("${include_folders}")\n',
    )
    command = [shutil.which("cmake"), f"-DGPUBUILD_ARCHIVES={gpubuild.folder}", "-P", "show.cmake"]
    folders = gpubuild.shell(*command, cwd=third_party).stderr.strip().split(";")
    assert [os.listdir(folder) for folder in folders] == [
        [row[2].rpartition("/")[2].replace("*", ".hpp")] for row in rows
    ]


def test_an_old_compiler_is_refused_in_one_sentence(gpubuild):
    said = configure(gpubuild, "-DCMAKE_CXX_COMPILER=clang++-14", code=1)
    assert "Clang 14.0.6 cannot build gpubuild: install GCC 16" in said


@pytest.mark.parametrize("strict", ["", "ON"])
def test_warnings_are_errors_only_on_request(gpubuild, strict):
    configure(gpubuild, "--preset=release", GPUBUILD_WERROR=strict)
    assert ("-Werror" in (gpubuild.folder / "build/compile_commands.json").read_text()) == bool(strict)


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
