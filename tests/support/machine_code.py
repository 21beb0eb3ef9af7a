"""What an object file or a library holds, in a form that two builds of one program share."""

import re
import subprocess


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, errors="replace").stdout


def unnumbered(name):
    """Without the numbers that a compiler gives to a file's own names."""
    name = re.sub(r"tmpxft_\w{8}_\w{8}(-\d+)?|\.LC\d+|(?<=[a-zA-Z])\.\d+\b", "", name)
    return re.sub(
        r"(_GLOBAL__N__|_INTERNAL_|__nv_static_\d+__)[0-9a-f]{8}(_\w+?_cu_)[0-9a-f]{8}(_\d+)?", r"\1\2", name
    )


def symbols(path, *selection):
    """Names by nm's letter for their kind."""
    found = {}
    for line in output("nm", "--format=posix", *selection, path).splitlines():
        name, kind = line.split()[:2]
        found.setdefault(kind, set()).add(unnumbered(name))
    return found


def host_functions(path):
    """Each function's instructions and the symbols that they refer to, without addresses or padding."""
    functions = {}
    for line in output("objdump", "-dr", "--no-show-raw-insn", "--no-addresses", path).splitlines():
        if line.startswith("<"):
            body = functions.setdefault(unnumbered(line[1:-2]), [])
        elif line.startswith("\t") and not re.search(r"nop|xchg +%ax,%ax", line):
            place = r"<[^>]*>|#.*|(?<=\s)\.(text|rodata|data|bss)\S*"
            body.append(unnumbered(re.sub(place, "", line).strip()))
    return functions


def device_code(path):
    """The bytes that the driver loads."""
    command = ["objcopy", "-O", "binary", "--only-section=.nv_fatbin", path, "/dev/stdout"]
    return subprocess.run(command, capture_output=True, check=True).stdout
