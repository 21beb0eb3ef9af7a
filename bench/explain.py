#!/usr/bin/env python3
"""Times `explain` on 100 MB logs, beside grep looking for the same causes' longest phrases.

usage: bench/explain.py GPUBUILD
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SIZE = 100_000_000
ERROR = "\nnvcc fatal   : Unsupported gpu architecture 'compute_35'\n"
STEP = (
    "[{0}/900] /usr/local/cuda/bin/nvcc -I/env/lib/python3.12/site-packages/torch/include -c /src/op{0}.cu "
    "-o /src/build/op{0}.o --expt-relaxed-constexpr -gencode=arch=compute_86,code=sm_86 -std=c++17\n"
    "/src/op{0}.cpp:{0}:18: warning: 'T* at::Tensor::data() const [with T = float]' is deprecated\n"
    "  {0} |   auto* p = input.data<float>();\n      |             ~~~~~~~~~~~~~~~~~^~\n"
)


def blocks() -> dict[str, bytes]:
    build = "".join(STEP.format(step) for step in range(900))
    return {
        "build output": build.encode(),
        "the same, coloured, CRLF": build.replace("warning:", "\x1b[35mwarning:\x1b[m")
        .replace("\n", "\r\n")
        .encode(),
        "the same, UTF-16": build.encode("utf-16"),
        "one line": build.replace("\n", " ").encode(),
        "random bytes": b"$ " + random.Random(1).randbytes(1 << 20),
        "one letter a line": b"a\n" * 50_000,
        "nothing but near misses": b"error: identifier uint32_t LNK2019: " * 5_000,
    }


def cost(command: list[str]) -> tuple[float, float]:
    """The least CPU time of three runs, in seconds, and the most memory, in MB."""
    runs = []
    for _ in range(3):
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}) as child:
            usage = os.wait4(child.pid, 0)[2]
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(seconds for seconds, _ in runs), max(memory for _, memory in runs)


def phrases() -> str:
    causes = Path(__file__).resolve().parents[1] / "profiles/causes"
    signs = re.findall(r"(?m)^sign.*?: (.*)", "".join(path.read_text() for path in sorted(causes.iterdir())))
    return "".join(max(re.split(r"[{|}#]| [+*]+ ", sign), key=len) + "\n" for sign in signs)


def main() -> None:
    print("| 100 MB of | explain, CPU s | MB | grep -cFf, CPU s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        log, wanted = Path(folder, "build.log"), Path(folder, "phrases")
        wanted.write_text(phrases())
        for name, block in blocks().items():
            with log.open("wb") as file:
                file.writelines(block for _ in range(SIZE // len(block) + 1))
                file.write(ERROR.encode("utf-16-le" if "UTF-16" in name else "ascii"))
            command = [sys.argv[1], "explain", str(log)]
            if b"[arch-removed-from-toolkit]" not in subprocess.check_output(command):
                sys.exit(f"the cause at the end of '{name}' was missed")
            seconds, memory = cost(command)
            print(
                f"| {name} | {seconds:.2f} | {memory:.0f} | {cost(['grep', '-acFf', str(wanted), str(log)])[0]:.2f} |"
            )


if __name__ == "__main__":
    main()
