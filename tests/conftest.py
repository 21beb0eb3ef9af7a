import os
import signal
import subprocess

import pytest
from driver import DEV_HOME, ROOT, Gpubuild
from stand_ins import isolate

# A job that a shell starts in the background ignores Ctrl+C, and so would its children.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def gpubuild(tmp_path):
    """The built program, with a cache of its own and none of the caller's build settings."""
    return Gpubuild(tmp_path)


@pytest.fixture(scope="session")
def installed():
    """Maps a name from scripts/prerequisites.sh to its folder. A missing one fails in CI."""

    def folder(name):
        path = DEV_HOME / name
        if not (path / ".installed").exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return folder


@pytest.fixture(scope="session")
def nvml(tmp_path_factory):
    """A folder for LD_LIBRARY_PATH, with the stand-in for the driver's NVML."""
    folder = tmp_path_factory.mktemp("nvml")
    source = ROOT / "tests/support/nvml_stand_in.c"
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", folder / "libnvidia-ml.so.1"], check=True)
    return folder


@pytest.fixture
def wheels(gpubuild, installed):
    """PyTorch's environment, with the toolkit in its wheels."""
    isolate(gpubuild)
    gpubuild.env |= {
        "VIRTUAL_ENV": str(installed("torch")),
        "PATH": "/usr/bin:/bin",
        "TORCH_CUDA_ARCH_LIST": "8.6",
    }
    return installed("torch")
