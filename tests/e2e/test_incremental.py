"""After any edits, changes of flags and kills, a build gives what a clean plain one does."""

import os
import random
import shutil
import subprocess
import time

import pytest
from driver import PROGRAM, write

pytestmark = pytest.mark.usefixtures("wheels")

ROUNDS = int(os.environ.get("GPUBUILD_TEST_ROUNDS", "5"))
SEED = os.environ.get("GPUBUILD_TEST_SEED", "1")
SOURCES = {
    "kernel.cu": """#include "shared.h"
#ifndef DEVICE_FLAG
#define DEVICE_FLAG 0
#endif
__global__ void k(int* p) { *p = SHARED; }
int of_kernel() { return SHARED * 10000 + DEVICE_FLAG * 100 + @; }
""",
    "host.cpp": """#include <cstdio>
#include "shared.h"
#include "table.def"
#if __has_include("local.h")
#include "local.h"
#else
#define LOCAL 0
#endif
#ifndef HOST_FLAG
#define HOST_FLAG 0
#endif
int of_kernel();
extern "C" void show() { std::printf("%d %d %d %d %d %d %d", of_kernel(), SHARED, TABLE, LOCAL, HOST_FLAG, SCRIPT, @); }
""",
    "include/shared.h": "#define SHARED @\n",
    "table.def": "#define TABLE @\n",
}
OPTIONAL = {"local.h": "#define LOCAL @\n", "shared.h": "#define SHARED @\n"}
SCRIPTS = {
    "Makefile": """libp.so: kernel.o host.o
\tnvcc -shared $^ -o libp.so
kernel.o: kernel.cu
\tnvcc -Iinclude -Xcompiler -fPIC -c kernel.cu
host.o: host.cpp
\t$(CXX) $(CXXFLAGS) -DSCRIPT=@ -Iinclude -fPIC -c host.cpp
""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
project(p CXX CUDA)
set(NUMBER @ CACHE STRING "")
add_library(p SHARED kernel.cu host.cpp)
target_include_directories(p PRIVATE include)
target_compile_definitions(p PRIVATE SCRIPT=${NUMBER})
""",
    "setup.py": """import os
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
flags = {"cxx": ["-DSCRIPT=@", *os.environ.get("CXXFLAGS", "").split()], "nvcc": []}
extension = CUDAExtension("libp", ["kernel.cu", "host.cpp"], include_dirs=[os.path.abspath("include")], extra_compile_args=flags)
extension.libraries = ["cudart_static"]
setup(name="p", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
""",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_an_incremental_build_equals_a_clean_plain_one(gpubuild, script):
    chance = random.Random(script + SEED)
    templates = SOURCES | {script: SCRIPTS[script]} | OPTIONAL
    numbers = dict.fromkeys([*SOURCES, script], 1)
    variables = {}
    story = []

    def put(folder, name):
        return write(folder / name, templates[name].replace("@", str(numbers[name])))

    def built(folder, *options):
        gpubuild("build", folder, "--quick", *options, **variables)
        (library,) = [*folder.glob("libp*.so"), *folder.glob("build-gpubuild/libp.so")]
        return gpubuild.shell("python3", "-c", f"import ctypes; ctypes.CDLL({str(library)!r}).show()").stdout

    def change(folder):
        name = chance.choice([*templates, "CXXFLAGS", "NVCC_PREPEND_FLAGS"])
        number = chance.randrange(2, 100)
        story.append((name, number))
        if name not in templates:
            variables[name] = f"-D{'HOST' if name == 'CXXFLAGS' else 'DEVICE'}_FLAG={number}"
        elif name in OPTIONAL and numbers.pop(name, None):
            (folder / name).unlink()
        else:
            numbers[name] = number
            path = put(folder, name)
            if chance.random() < 0.5:
                os.utime(path, (1e9, 1e9))  # as tar, mv and cp -p leave it

    def start_and_kill(folder):
        story.append("kill")
        environment = gpubuild.env | variables | {"TMPDIR": str(gpubuild.folder)}
        command = [PROGRAM, "build", folder, "--quick"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            time.sleep(chance.uniform(0.1, 3))
            process.kill()

    kept, clean = gpubuild.folder / "kept", gpubuild.folder / "clean"
    for name in numbers:
        put(kept, name)
    built(kept)
    for _ in range(ROUNDS):
        change(kept)
        if chance.random() < 0.3:
            start_and_kill(kept)
        if chance.random() < 0.3:
            change(kept)
        shutil.rmtree(clean, ignore_errors=True)
        for name in numbers:
            put(clean, name)
        assert built(kept) == built(clean, "--plain"), story
