"""Times gpubuild.exe's `env` under Wine, with a stand-in vcvarsall.bat that takes a second.

usage: ./dev windows && python3 bench/windows_env.py
"""

import importlib
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RUNS = 11


def median_seconds(machine: Any, *arguments: str) -> float:
    """After one warm-up."""
    seconds = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        machine.gpubuild(*arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def main() -> None:
    tests = Path(__file__).resolve().parents[1] / "tests"
    sys.path += [str(tests / "support"), str(tests / "windows")]
    wine, layouts = importlib.import_module("wine"), importlib.import_module("layouts")
    with tempfile.TemporaryDirectory() as folder, wine.started(Path(folder)):
        machine = layouts.Machine(Path(folder))
        machine.usual(extra="@" + machine.program(r"C:\slow.exe", sleep=""))
        machine.python(torch="2.1.2+cu118", cuda="11.8")
        start_up = median_seconds(machine, "--version")
        uncached = median_seconds(machine, "env", "--json", "--no-cache")
        cached = median_seconds(machine, "env", "--json")
    print(f"--version     {start_up * 1000:6.0f} ms")
    print(f"env, uncached {uncached * 1000:6.0f} ms")
    print(f"env, cached   {cached * 1000:6.0f} ms  {uncached / cached:.0f}x faster")


if __name__ == "__main__":
    main()
