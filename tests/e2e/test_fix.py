import os
import pty
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import PROGRAM, ids, script, write
from stand_ins import isolate, python_with_torch, toolkit


@pytest.fixture
def machine(gpubuild):
    """PyTorch for CUDA 12.4, no toolkit, and a micromamba that copies a stand-in toolkit to its --prefix."""
    root = isolate(gpubuild)
    gpubuild.site = python_with_torch(gpubuild.folder / "venv", "12.4")
    gpubuild.env["VIRTUAL_ENV"] = str(gpubuild.folder / "venv")
    package = toolkit(gpubuild.folder / "package", "12.4.131")
    for header in ("cublas_v2.h", "cusolverDn.h", "cusparse.h"):
        write(package / "include" / header, "")
    script(
        root / "usr/bin/micromamba",
        f"""PATH=/bin:/usr/bin
cp -r {package} "$4" && mkdir -p ~/.conda && echo "$4" >>~/.conda/environments.txt
eval "$AFTERWARDS" """,
    )
    gpubuild.toolchains = gpubuild.folder / "home/.local/share/gpubuild/toolchains"
    return gpubuild


def roots(gpubuild):
    return [Path(found["root"]).name for found in gpubuild.json("detect")["toolkits"]]


def goals(gpubuild, *arguments):
    return [action["goal"] for action in gpubuild.json("fix", *arguments, code=1)["plan"]]


def test_without_consent_nothing_runs(machine):
    document = machine.json("fix", code=1)
    assert ids(document) == ["fix-declined"]
    assert "cuda-version=12.4" in document["plan"][0]["command"]
    assert "Install CUDA 12.4 from conda-forge" in machine("fix", code=1).stdout
    assert not machine.toolchains.exists()


@pytest.mark.parametrize(("answer", "installed_roots"), [("y", ["cuda-12.4"]), ("", []), ("no", [])])
def test_a_terminal_is_asked(machine, answer, installed_roots):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    result = subprocess.run(
        [PROGRAM, "fix", "--quick"], stdin=terminal, env=machine.env, capture_output=True, text=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert result.stderr.index("micromamba create") < result.stderr.index("[y/N]")
    assert (result.returncode, roots(machine)) == (0 if installed_roots else 1, installed_roots)


def test_it_installs_once_and_ends_with_doctor(machine):
    steps = machine.json("fix", "--yes", "--quick")["steps"]
    assert [(step["name"], step["status"]) for step in steps] == [("install", "passed"), ("doctor", "passed")]
    assert machine.json("fix", "--quick")["plan"] == []


def test_a_failed_or_interrupted_install_is_no_toolkit_and_is_kept(machine):
    failed = machine.json("fix", "--yes", code=1, AFTERWARDS="echo no space left; exit 1")
    assert "no space left" in failed["findings"][ids(failed).index("install-failed")]["evidence"]
    started = machine.folder / "started"
    environment = machine.env | {"AFTERWARDS": f"touch {started}; sleep 60"}
    with subprocess.Popen([PROGRAM, "fix", "--yes"], env=environment, stderr=subprocess.DEVNULL) as child:
        while not started.exists() and child.poll() is None:
            time.sleep(0.02)
        child.send_signal(signal.SIGTERM)
    assert roots(machine) == []
    machine("fix", "--yes", "--quick")
    assert roots(machine) == ["cuda-12.4_3"]
    assert (machine.toolchains / "cuda-12.4_2/bin/nvcc").exists()


def test_the_plan_is_the_smallest_that_works(machine):
    system = machine.folder / "system"
    toolkit(system / "usr/local/cuda-13.0", "13.0.88")
    assert goals(machine) == ["Install CUDA 12.4 from conda-forge into a new folder"]
    assert goals(machine, "--cuda", "12.8")[0].startswith("Install CUDA 12.8 from")
    for name in ("gcc", "g++"):
        (system / "usr/bin" / name).unlink()
    (system / "libstdc++.so.6").symlink_to("/usr/lib/x86_64-linux-gnu/libstdc++.so.6.0.30")
    machine.env["LD_LIBRARY_PATH"] = str(system)
    assert goals(machine)[0].startswith("Install CUDA 12.4 and gcc 12 from")
    shutil.copytree(machine.folder / "package", system / "usr/local/cuda-12.4")
    assert goals(machine)[0].startswith("Install gcc 12 from")


def test_without_conda_it_uses_wheels_where_they_have_nvcc(machine):
    (machine.folder / "system/usr/bin/micromamba").unlink()
    write(machine.site / "pip-25.0.dist-info/METADATA", "")
    assert "installer-missing" in ids(machine.json("fix", "--yes", code=1))
    write(machine.site / "torch/version.py", "__version__ = '2.10.0'\ncuda = '13.0'\n")
    command = machine.json("fix", code=1)["plan"][0]["command"]
    assert command[-3:-1] == ["--target", str(machine.toolchains / "cuda-13.0")]
    assert command[-1].endswith("==13.0.*")


def test_what_it_cannot_install_it_prints(machine):
    write(machine.site / "torch/version.py", "__version__ = '2.1.0'\ncuda = '11.8'\n")
    document = machine.json("fix", "--yes", code=1)
    assert document["plan"] == []
    assert "install CUDA 11.8: NVIDIA's installer" in document["findings"][0]["fix"]


def test_submodules_are_shown_and_fetched_one_level_at_a_time(machine):
    machine.env["PATH"] += ":/usr/bin:/bin"
    write(
        machine.folder / "home/.gitconfig",
        '[user]\nname=t\nemail=t@example.com\n[protocol "file"]\nallow=always\n',
    )
    for name, inner in (("inner", None), ("outer", "inner"), ("project", "outer")):
        folder = write(machine.folder / name / "a.h", "").parent
        add = f"git submodule add {machine.folder}/{inner} 'deps/{inner} lib'" if inner else "true"
        machine.shell("sh", "-c", f"git init && {add} && git add . && git commit -m a", cwd=folder)
    machine.shell("git", "clone", "project", "clone")
    assert f"Fetch the submodule deps/outer lib from {machine.folder}/outer" in goals(machine, "clone")
    result = machine("fix", "clone", "--yes", "--quick")
    assert f"from {machine.folder}/inner" in result.stderr
    assert (machine.folder / "clone/deps/outer lib/deps/inner lib/a.h").exists()


def test_a_real_gcc_is_installed_beside_one_that_is_too_new(gpubuild, installed):
    cuda, too_new = installed("cuda-12.4"), installed("gcc-16")
    tools = isolate(gpubuild) / "usr/bin"
    for name in ("gcc", "g++"):
        (tools / name).unlink()
    # The real one, with the caller's certificates, proxies and package cache.
    kept = {name: value for name, value in os.environ.items() if name not in ("PATH", "HOME")}
    kept.setdefault("MAMBA_ROOT_PREFIX", str(Path.home() / ".local/share/mamba"))
    script(
        tools / "micromamba",
        f'PATH=/usr/bin:/bin exec {shutil.which("micromamba")} "$@"',
    )
    gpubuild.env = (
        kept | gpubuild.env | {"PATH": f"{tools}:{too_new}/bin", "GPUBUILD_DATA_DIR": str(gpubuild.folder)}
    )
    pins = ["--cuda", cuda, "--python", "none", "--arch", "8.6"]
    assert ids(gpubuild.json("doctor", *pins, code=1), "error") == ["gcc-too-new"]
    gpubuild("fix", "--yes", *pins)
    document = gpubuild.json("doctor", *pins)
    assert document["proof"]["build"] == "passed"
    assert document["toolchain"]["host_compiler"]["path"].startswith(str(gpubuild.folder / "toolchains"))


@pytest.mark.parametrize("flags", [[], ["--json"], ["--redact", "-v"]])
def test_a_submodules_password_is_never_shown(machine, flags):
    machine.env["PATH"] += ":/usr/bin:/bin"
    project = write(machine.folder / "p/.gitmodules", '[submodule "x"]\npath = x\nurl = ../x.git\n').parent
    (project / "x").mkdir()
    write(project / ".git/config", '[submodule "x"]\nurl = https://ci:s3cret@git.invalid/x.git\n')
    result = machine("fix", project, *flags, code=1)
    assert "https://***@git.invalid/x.git" in result.stdout
    assert "s3cret" not in result.stdout + result.stderr
