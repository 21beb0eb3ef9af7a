#!/usr/bin/env python3
"""Times `gpubuild patch --check` with every rule beside ast-grep with one pattern, on a tree and on ten copies."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

OWN_SOURCE = Path(__file__).resolve().parents[1] / "src"


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of one run."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{command[0]} exited with {child.returncode}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(gpubuild: str, tree: Path, ast_grep: str, runs: int) -> None:
    check = [gpubuild, "patch", str(tree), "--check", "--cuda", "13.0", "--torch", "2.11", "--target"]
    commands = {
        "gpubuild, Linux rules": [*check, "linux"],
        "gpubuild, every rule": [*check, "windows"],
        "ast-grep, one pattern": [
            ast_grep,
            "run",
            "--lang",
            "cpp",
            "--pattern",
            "CHECK_EQ($A, $B)",
            str(tree),
        ],
        "grep, one word": ["grep", "-rw", "--exclude-dir=.git", "CHECK_EQ", str(tree)],
    }
    commands = {name: command for name, command in commands.items() if shutil.which(command[0])}
    # In turns, so that a busy moment falls on all of them.
    rounds = [[measure(command) for command in commands.values()] for _ in range(runs + 1)][1:]
    for name, samples in zip(commands, zip(*rounds, strict=True), strict=True):
        wall, cpu, memory = map(statistics.median, zip(*samples, strict=True))
        print(f"  {name:24} {wall:7.3f} s {cpu:7.3f} CPU s {memory:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpubuild")
    parser.add_argument("tree", type=Path, nargs="?", default=OWN_SOURCE)
    parser.add_argument("--ast-grep", default="ast-grep")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    print("One copy")
    compare(options.gpubuild, options.tree, options.ast_grep, options.runs)
    with tempfile.TemporaryDirectory() as folder:
        for copy in range(10):
            shutil.copytree(
                options.tree, f"{folder}/{copy}", symlinks=True, ignore=shutil.ignore_patterns(".git")
            )
        print("Ten copies")
        compare(options.gpubuild, Path(folder), options.ast_grep, min(options.runs, 3))


if __name__ == "__main__":
    main()
