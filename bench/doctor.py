"""Times the commands that choose a toolchain, beside what people use instead.

usage: python bench/doctor.py GPUBUILD

Peers run only where they are installed: PyTorch for the `python3` on PATH; env-doctor, cuda-doctor and cmake on PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Timing, measure, show

TORCH_CHECK = "import torch; assert (torch.ones(1, device='cuda') + 1).item() == 2"
ENV_DOCTOR_DATA = "import importlib.util as u; print(u.find_spec('env_doctor').submodule_search_locations[0])"


def env_doctor(home: Path, variables: dict[str, str]) -> Timing | None:
    """It downloads two files unless it has fresh copies, so it is given its own bundled ones."""
    script = shutil.which("env-doctor")
    if not script:
        return None
    python = Path(script).read_text().splitlines()[0].removeprefix("#!")
    data = Path(subprocess.check_output([python, "-c", ENV_DOCTOR_DATA], text=True).strip()) / "data"
    shutil.copy(data / "compatibility.json", home / ".env_doctor_cache.json")
    shutil.copy(data / "inference_engines.json", home / ".env_doctor_engines_cache.json")
    return measure([script, "check"], 3, variables | {"HOME": str(home)}, exits=(0, 1, 2))


def cmake_detection(folder: Path) -> Timing | None:
    (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.20)\nproject(empty CUDA)\n")
    build = folder / "cmake"
    return measure(
        ["cmake", "-S", folder, "-B", build], 2, before=lambda: shutil.rmtree(build, ignore_errors=True)
    )


def crowded_machine(folder: Path, search_path: str) -> dict[str, str]:
    """Adds 10 toolkits, 20 compilers and 300 PATH entries. Each tool is a wrapper that runs the real one."""
    entries = [folder / f"path/{number}/bin" for number in range(300)]
    for number, entry in enumerate(entries):
        entry.mkdir(parents=True)
        for other in range(30):
            (entry / f"program-{other}").touch()
        if number < 20:
            (entry / "g++").write_text(f'#!/bin/sh\nexec {shutil.which("g++")} "$@"\n')
            (entry / "g++").chmod(0o755)
        elif number < 30 and (nvcc := shutil.which("nvcc")):
            root = Path(nvcc).resolve().parents[1]
            (entry / "nvcc").write_text(f'#!/bin/sh\ncd {root}/bin && exec ./nvcc "$@"\n')
            (entry / "nvcc").chmod(0o755)
            for part in ("include", "lib64"):
                (entry.parent / part).symlink_to(root / part)
    return {"PATH": ":".join([search_path, *map(str, entries)])}


def compare(gpubuild: str, folder: Path, variables: dict[str, str], with_proof: bool) -> None:
    cache = folder / "cache"
    variables = variables | {"GPUBUILD_CACHE_DIR": str(cache)}

    def both(words: list[str], runs: int, *peers: Timing | None) -> None:
        name, command, exits = " ".join(words), [gpubuild, *words], (0, 3)
        show(f"{name}, cached", measure(command, runs, variables, exits=exits), *peers)
        emptied = measure(command, (runs + 1) // 2, variables, lambda: shutil.rmtree(cache, True), exits)
        show(f"{name}, uncached", emptied, *peers)

    collect_env = show("collect_env", measure(["python3", "-m", "torch.utils.collect_env"], 2, variables))
    doctors = [
        collect_env,
        show("env-doctor check", env_doctor(folder, variables)),
        show("cuda-doctor", measure(["cuda-doctor", "diagnose"], 3, variables, exits=(0, 1, 2))),
    ]
    fastest = min((timing for timing in doctors if timing), key=lambda timing: timing.seconds, default=None)
    show("nvidia-smi", measure(["nvidia-smi"], 5))
    print("Against collect_env, and against the fastest Python doctor:")
    for words in (
        ["doctor", "--quick"],
        ["env"],
        ["run", "--", "true"],
        ["detect"],
        ["setup", "--no-smoke"],
        ["fix"],
    ):
        both(words, 11, collect_env, fastest)
    if with_proof:
        torch_check = show("one PyTorch operation", measure(["python3", "-c", TORCH_CHECK], 3))
        cmake = show("CMake's CUDA detection", cmake_detection(folder))
        print("Against the PyTorch operation, and against CMake:")
        both(["doctor"], 7, torch_check, cmake)
        both(["smoke"], 1)


def main(gpubuild: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print("This machine")
        compare(gpubuild, Path(folder), {}, with_proof=True)
        print("\nWith 10 more toolkits, 20 more compilers and 300 more PATH entries")
        compare(gpubuild, Path(folder), crowded_machine(Path(folder), os.environ["PATH"]), with_proof=False)


if __name__ == "__main__":
    main(sys.argv[1])
