"""What an object file or a library holds, in a form that two builds of one program share."""

import re
import subprocess


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, errors="replace").stdout


def unnumbered(name):
    """Without the numbers that a compiler gives to a file's own names."""
    name = re.sub(r"(?<=_GLOBAL__sub_I_).*|\.LC\d+|(?<=[a-zA-Z])\.\d+\b", "", name)
    name = re.sub(r"([CD])[12](?=[EI])", r"\1", name)  # two names for one constructor or destructor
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
            place = r"<[^>]*>|#.*|-?0x\w+(?=\(%rip)|(?<=\s)\.(text|rodata|data|bss)\S*"
            body.append(unnumbered(re.sub(place, "", line).strip()))
    # It also registers the variables of libraries that nothing uses.
    return {name: body for name, body in functions.items() if "cudaEntityRegisterCallback" not in name}


def kernels(tools, path):
    """Each kernel's machine code. `tools` is a folder that holds cuobjdump and nvdisasm."""
    listing = output("env", f"PATH={tools}", "cuobjdump", "-sass", path)
    parts = re.split(r"\n\s*Function : ", listing)[1:]
    return sorted(unnumbered(part.split("\n\t\t..........")[0]) for part in parts)


def differing_functions(plain, other):
    """Those of `other` that `plain` lacks or compiles otherwise. gcc leaves out a handler once it has seen that
    nothing throws, which depends on the order of a file's templates, so that alone is no difference."""
    theirs = host_functions(plain)

    def catches(body):
        return any("__cxa_begin_catch" in line for line in body)

    return {
        name
        for name, body in host_functions(other).items()
        if name not in theirs or (body != theirs[name] and catches(body) == catches(theirs[name]))
    }
