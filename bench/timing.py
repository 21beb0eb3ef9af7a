"""Times whole commands, for the benchmarks in this folder."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timing:
    seconds: float
    megabytes: float  # of the largest process, the command's children included


def measure(
    command: Sequence[str | Path],
    runs: int,
    variables: Mapping[str, str] | None = None,
    before: Callable[[], object] = lambda: None,
    exits: Sequence[int] = (0,),
) -> Timing | None:
    """The median after one warm-up; None if the command is missing or fails. `before` is not timed."""
    program = shutil.which(command[0])
    if not program:
        return None
    timings = []
    for _ in range(runs + 1):
        before()
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        environment = {**os.environ, **(variables or {})}
        child = subprocess.Popen(
            [program, *command[1:]], stdin=quiet, stdout=quiet, stderr=quiet, env=environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in exits:
            return None
        timings.append(Timing(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return Timing(statistics.median(t.seconds for t in timings[1:]), max(t.megabytes for t in timings[1:]))


def show(name: str, timing: Timing | None, *peers: Timing | None) -> Timing | None:
    """Prints a row, with how many times faster it is than each peer."""
    if timing:
        ratios = "".join(f"{peer.seconds / timing.seconds:8.1f}x" if peer else f"{'-':>9}" for peer in peers)
        print(f"{name:34} {timing.seconds * 1000:9.1f} ms {timing.megabytes:7.1f} MB{ratios}", flush=True)
    else:
        print(f"{name:34} failed or not installed", flush=True)
    return timing
