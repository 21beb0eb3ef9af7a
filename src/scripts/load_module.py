# Arguments: "torch" or "plain"; then a shared library's path, its module name and the folder it is imported
# from, or else a folder in which such requests will arrive.
# Loads the file itself, not its package, whose __init__.py may need what is not installed yet.
import ctypes
import importlib
import importlib.util
import os
import signal
import sys


def load(path: str, name: str, import_root: str) -> None:
    sys.path.append(import_root)
    # ctypes binds every symbol now, and also loads a library that only registers operators.
    library = ctypes.CDLL(path, getattr(os, "RTLD_NOW", 0))
    if hasattr(library, "PyInit_" + name.rpartition(".")[2]):
        spec = importlib.util.spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            sys.exit("Python does not take this file for an extension module")
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    else:
        with open(path, "rb") as file:
            if b"\0PyInit_" in file.read():
                sys.exit("the module's name in its source is not " + name.rpartition(".")[2])


def load_when_asked(folder: str) -> None:
    import fcntl

    with open(os.path.join(folder, "wait")) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    with open(os.path.join(folder, "request"), "rb") as file:
        words = os.fsdecode(file.read()).split("\0")
    importlib.invalidate_caches()
    # Each has a process of its own, so that none loads only thanks to another.
    for start in range(0, len(words), 3):
        if os.fork() == 0:
            signal.alarm(300)
            load(*words[start : start + 3])
            os._exit(0)
        if os.wait()[1] != 0:
            sys.exit(1)


if sys.argv[1] == "torch":
    importlib.import_module("torch")
if len(sys.argv) == 3:
    load_when_asked(sys.argv[2])
else:
    load(*sys.argv[2:])
print("gpubuild: loaded", flush=True)
os._exit(0)  # PyTorch takes half a second to shut down
