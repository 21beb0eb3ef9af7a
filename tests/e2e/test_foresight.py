import json

import pytest
from driver import ids, write
from stand_ins import isolate, python_with_torch, toolkit

SETUP = "from torch.utils.cpp_extension import CUDAExtension\nimport torch\n"


@pytest.fixture
def root(gpubuild):
    root = isolate(gpubuild)
    toolkit(root / "usr/local/cuda-12.4", "12.4.131")
    return root


@pytest.fixture
def site(gpubuild, root):
    gpubuild.env["VIRTUAL_ENV"] = str(root / "venv")
    write(gpubuild.folder / "p/setup.py", SETUP)
    return python_with_torch(root / "venv", "12.4")


def found(gpubuild, *arguments, **variables):
    document = gpubuild.json("doctor", "--quick", *arguments, code=None, **variables)
    return {finding["id"]: finding for finding in document["findings"]}


def library(gpubuild, path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    gpubuild.shell(
        "g++", "-shared", "-fPIC", write(gpubuild.folder / "a.cpp", source), "-o", path, PATH="/usr/bin"
    )


def test_an_extension_built_against_another_pytorch(gpubuild, site):
    extension = gpubuild.folder / "p/ops/_C.so"
    library(gpubuild, extension, "namespace c10 { void warn(int); } void f() { c10::warn(1); }")
    library(gpubuild, site / "torch/lib/libc10.so", "namespace c10 { void warn(int) {} }")
    assert "torch-abi-mismatch" not in found(gpubuild, "p")
    library(gpubuild, site / "torch/lib/libc10.so", "namespace c10 { void warn(long) {} }")
    assert "_ZN3c104warnEi" in found(gpubuild, "p")["torch-abi-mismatch"]["evidence"]
    extension.write_bytes(extension.read_bytes()[:40] + b"\xff" * 200)
    assert not {"torch-abi-mismatch", "command-failed"} & set(found(gpubuild, "p"))


@pytest.mark.usefixtures("site")
def test_build_isolation_and_an_old_libstdcxx(gpubuild, root):
    assert not {"build-isolation-no-torch", "libstdcxx-too-old"} & set(found(gpubuild, "p"))
    write(
        gpubuild.folder / "p/pyproject.toml",
        '[build-system]\nrequires = ["setuptools"]\n[project]\nname = "torchy"\n',
    )
    (root / "venv/lib/libstdc++.so.6").symlink_to(write(root / "venv/lib/libstdc++.so.6.0.24", ""))
    assert {"build-isolation-no-torch", "libstdcxx-too-old"} <= set(found(gpubuild, "p"))


def test_a_cmake_cache_of_another_toolkit(gpubuild, root):
    write(gpubuild.folder / "p/CMakeLists.txt", "project(p CUDA)\n")
    other = toolkit(gpubuild.folder / "old", "11.8.89")
    for cuda, is_stale in ((root / "usr/local/cuda-12.4", False), (other, True)):
        write(gpubuild.folder / "p/build/CMakeCache.txt", f"CMAKE_CUDA_COMPILER:FILEPATH={cuda}/bin/nvcc\r\n")
        assert ("stale-cmake-cache" in found(gpubuild, "p")) == is_stale


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize(
    ("gibibytes", "jobs", "advice"),
    [(16, "", None), (16, "5", None), (16, "6", "MAX_JOBS=5"), (2, "", "add swap")],
)
def test_too_little_memory_in_a_redacted_report(gpubuild, gibibytes, jobs, advice):
    saved = gpubuild.json("detect", "--redact", MAX_JOBS=jobs, GITHUB_TOKEN="secret", USER="venv")
    assert "secret" not in json.dumps(saved)
    assert "/venv/" not in json.dumps(saved)
    report = write(
        gpubuild.folder / "machine.json", json.dumps(saved | {"available_memory": gibibytes << 30})
    )
    finding = found(gpubuild, "--machine", report).get("build-out-of-memory")
    assert advice in finding["fix"] if advice else finding is None


def card(root, slot, kind, vendor, device, driver=None):
    folder = root / f"sys/bus/pci/devices/0000:0{slot}:00.0"
    for name, value in {"class": kind, "vendor": vendor, "device": device}.items():
        write(folder / name, f"0x{value}\n")
    if driver:
        (folder / "driver").symlink_to(f"../../drivers/{driver}")


def test_cards_that_cuda_cannot_use(gpubuild, root):
    if gpubuild.json("detect")["driver"]:
        pytest.skip("this machine has NVIDIA's driver")
    write(
        root / "usr/share/misc/pci.ids",
        "# List\n1002  AMD\n\t67de  Other\n\t\t67df 1  Board\n\t67df  Radeon RX 470\n1003  Next\n",
    )
    card(root, 0, "020000", "8086", "15b8", "e1000e")
    assert gpubuild.json("detect")["cards"] == []
    card(root, 1, "030000", "1002", "67df", "amdgpu")
    card(root, 2, "030000", "8086", "56a0", "i915")
    finding = found(gpubuild)["gpu-not-nvidia"]
    assert finding["evidence"] == "the PCI bus has AMD Radeon RX 470 and Intel GPU 8086:56a0"
    assert all(way in finding["fix"] for way in ("ROCm", "oneAPI", "OpenCL"))
    card(root, 3, "030200", "10de", "2330", "nouveau")
    findings = found(gpubuild, "--require-gpu")
    assert "gpu-not-nvidia" not in findings
    assert findings["driver-not-installed"]["severity"] == "error"
    assert "nouveau" in findings["driver-not-installed"]["evidence"]


def test_the_checklist_ends_in_one_step_and_opencl_runs_on_pocl(gpubuild, installed):
    needs = [{"name": name, "variable": name.upper(), "holds": "bin"} for name in ("llvm", "blas")]
    write(
        gpubuild.folder / "profile.json", json.dumps({"name": "demo", "opencl": True, "prerequisites": needs})
    )
    write(gpubuild.folder / "p/a.cu", "")
    doctor = ["doctor", "p", "--profile", "profile.json"]
    gpubuild.env["OCL_ICD_VENDORS"] = str(gpubuild.folder / "p")
    gpubuild.env["POCL_DEVICES"] = "basic"
    text = gpubuild(*doctor, code=1, LLVM="/usr").stdout
    assert text.index("[x] llvm") < text.index("[ ] blas") < text.index("[ ] an OpenCL device")
    assert text.endswith("Next: install blas and set BLAS to its folder\n")
    document = gpubuild.json(
        *doctor, LLVM="/usr", BLAS="/usr", OCL_ICD_VENDORS=installed("pocl") / "etc/OpenCL/vendors"
    )
    assert [(run["platform"], run["status"]) for run in document["opencl"]] == [
        ("Portable Computing Language", "passed")
    ]
    assert all(item["done"] for item in document["checklist"])
    assert "opencl-missing" not in ids(document)
