"""Times `doctor` and `env` beside what people use instead. Run it with a Python that has PyTorch.

usage: python bench/doctor.py GPUBUILD
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

TORCH_CHECK = "import torch; assert (torch.ones(1, device='cuda') + 1).item() == 2"


@dataclass
class Timing:
    seconds: float
    megabytes: float


def run_once(command: list[str], cache: str) -> Timing | None:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        command, stdout=quiet, stderr=quiet, env=os.environ | {"GPUBUILD_CACHE_DIR": cache}
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    return None if status else Timing(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(command: list[str], runs: int, cached: bool = True) -> Timing | None:
    """The median after one warm-up. Uncached, every run starts with an empty cache folder."""
    if not shutil.which(command[0]):
        return None
    with tempfile.TemporaryDirectory() as folder:
        results = [run_once(command, f"{folder}/{0 if cached else run}") for run in range(runs + 1)][1:]
    timings = [timing for timing in results if timing]
    if len(timings) < runs:
        return None
    return Timing(statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings))


def show(name: str, timing: Timing | None, peer: Timing | None = None) -> None:
    if not timing:
        print(f"{name:28} failed or not installed")
        return
    ratio = f"{peer.seconds / timing.seconds:7.1f}x" if peer else ""
    print(f"{name:28} {timing.seconds * 1000:8.1f} ms {timing.megabytes:7.1f} MB {ratio}", flush=True)


def main(gpubuild: str) -> None:
    collect_env = measure([sys.executable, "-m", "torch.utils.collect_env"], 3)
    show("collect_env", collect_env)
    show("nvidia-smi", measure(["nvidia-smi"], 5))
    for words in (["doctor", "--quick"], ["env"], ["run", "--", "true"], ["detect"]):
        for cached in (True, False):
            name = f"{' '.join(words)}, {'cached' if cached else 'uncached'}"
            show(name, measure([gpubuild, *words], 11, cached), collect_env)
    torch_check = measure([sys.executable, "-c", TORCH_CHECK], 3)
    show("one PyTorch operation", torch_check)
    show("doctor, cached", measure([gpubuild, "doctor"], 5), torch_check)
    show("doctor, uncached", measure([gpubuild, "doctor"], 3, cached=False), torch_check)


if __name__ == "__main__":
    main(sys.argv[1])
