"""Small projects, and how to read the report of building one."""

import time
from pathlib import Path

import pytest
from driver import write

KERNEL = """__global__ void fill(float* out) { *out = 1; }
extern "C" void launch(float* out) { fill<<<1, 1>>>(out); }
"""
MODULE = """#include <Python.h>
extern "C" void launch(float*);
void (*keep)(float*) = launch;
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
PyMODINIT_FUNC PyInit__core() { return PyModule_Create(&definition); }
"""
PLAIN_SETUP = """import os, subprocess
from setuptools import Extension, setup
subprocess.run("nvcc -Xcompiler -fPIC -arch=sm_86 -c kernel.cu", shell=True, check=True)
core = Extension("{name}._core", ["module.cpp"], extra_objects=["kernel.o"], libraries=["cudart"])
setup(name="{name}", packages=["{name}"], ext_modules=[core])
"""
FIND_CUDA = """cmake_minimum_required(VERSION 3.10)
project(k CXX)
option(K_WITH_CUDA "Use the GPU" OFF)
set(CUDA_ARCH 61 CACHE STRING "")
if(K_WITH_CUDA)
  find_package(CUDA REQUIRED)
  cuda_add_library(k SHARED kernel.cu OPTIONS -arch sm_${CUDA_ARCH})
endif()
"""


def make_project(folder, setup, kernel=KERNEL, name="old"):
    write(folder / "setup.py", setup)
    write(folder / "kernel.cu", kernel)
    write(folder / "module.cpp", MODULE)
    write(folder / name / "__init__.py", "")
    return folder


def statuses(document):
    return {step["name"]: step["status"] for step in document["steps"]}


def detail(document, step):
    return next(s["detail"] for s in document["steps"] if s["name"] == step)


def assert_ends(pid_file):
    state = Path(f"/proc/{pid_file.read_text().strip()}/stat")
    for _ in range(500):
        if not state.exists() or ") Z " in state.read_text():
            return
        time.sleep(0.02)
    pytest.fail("the build's child is still running")
