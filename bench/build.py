"""Times what `build` adds to a project's own build, on a small tree and on one of 20,000 files.

usage: python bench/build.py GPUBUILD
"""

import sys
import tempfile
from pathlib import Path

from timing import measure, show

KERNEL = "__global__ void fill(float* out) { *out = 1; }\nint main() { fill<<<1, 1>>>(nullptr); }\n"
COMPILE = ["nvcc", "-arch=sm_80", "-o"]


def main(gpubuild: str) -> None:
    for files in (0, 20000):
        with tempfile.TemporaryDirectory() as folder:
            project = Path(folder)
            (project / "kernel.cu").write_text(KERNEL)
            for number in range(files):
                part = project / f"part{number // 100}"
                part.mkdir(exist_ok=True)
                (part / f"file{number}.h").write_text(
                    f"inline int value{number}() {{ return {number}; }}\n" * 40
                )
            command: list[str | Path] = [*COMPILE, project / "program", project / "kernel.cu"]
            alone = show(f"nvcc alone, {files + 1} files", measure(command, 3))
            build: list[str | Path] = [gpubuild, "build", project, "--arch", "8.0", "--quick", "--", *command]
            show("build --quick", measure(build, 3), alone)
            show("doctor --quick DIR", measure([gpubuild, "doctor", "--quick", project], 5))
            show("env DIR", measure([gpubuild, "env", project], 5))


if __name__ == "__main__":
    main(sys.argv[1])
