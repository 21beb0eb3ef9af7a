# Arguments: a shared library, its module name, the folder it is imported from, and "torch" or "plain".
# Loads the file itself, not its package, whose __init__.py may need what is not installed yet.
import ctypes
import importlib
import importlib.util
import os
import sys

path, name, import_root, kind = sys.argv[1:]
if kind == "torch":
    importlib.import_module("torch")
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
print("gpubuild: loaded")
