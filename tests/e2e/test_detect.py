import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import PROGRAM, ROOT, ids, script, write
from stand_ins import isolate, nvcc_body, toolkit

AWKWARD = "a b'c\"d$HOME`e`é日"


@pytest.fixture
def system(gpubuild):
    return isolate(gpubuild)


def by_version(document):
    return {entry["version"]: entry for entry in document["toolkits"]}


def test_finds_every_kind_of_toolkit_once(gpubuild, system):
    installer = toolkit(system / "usr/local/cuda-12.4", "12.4.131")
    (system / "usr/local/cuda").symlink_to(installer)
    script(system / "usr/local/bin/nvcc", f'exec {installer}/bin/nvcc "$@"')
    debian = toolkit(system / "usr/lib/nvidia-cuda-toolkit", "11.8.89")
    script(system / "usr/bin/nvcc", f'exec {debian}/bin/nvcc "$@"')
    write(system / "usr/include/cuda_runtime.h", "")
    write(system / f"usr/lib/{os.uname().machine}-linux-gnu/libcudart.so", "")
    conda = toolkit(gpubuild.folder / "conda", "12.9.86")
    (conda / "conda-meta").mkdir()
    write(gpubuild.folder / "home/.conda/environments.txt", f"{conda}\r\n/gone\r\n")
    named = toolkit(gpubuild.folder / "mine", "13.0.88")

    document = gpubuild.json("detect", CUDA_PATH=named, PATH=f"{system}/usr/local/bin:{system}/usr/bin")

    assert [
        (t["version"], t["layout"], t["root"], t["origins"][0], t["problem"]) for t in document["toolkits"]
    ] == [
        ("13.0.88", "installer", str(named), "CUDA_PATH", ""),
        ("12.4.131", "installer", str(installer), "first on PATH", ""),
        ("11.8.89", "distribution", str(system / "usr"), "PATH", ""),
        ("12.9.86", "conda", str(conda), "conda environment list", ""),
    ]


def test_reads_real_wheels_without_importing_torch(gpubuild, system, installed):
    document = gpubuild.json("detect", VIRTUAL_ENV=installed("torch"))
    (wheel,) = document["toolkits"]
    assert (wheel["layout"], wheel["version"], wheel["limits"]["max_gcc"]) == ("wheel", "13.0.88", 15)
    assert {"7.5", "9.0a", "12.1"} <= set(wheel["archs"])
    torch = document["python"]["torch"]
    assert (torch["version"], torch["cuda"], torch["cxx_standard"]) == ("2.11.0+cu130", "13.0", 17)
    assert torch["archs"] == ["7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
    assert {"cuda": "12.9", "kind": "gcc", "minimum": "6.0.0", "below": "14.0"} in torch["compiler_limits"]
    assert {"cuda": "11.1", "kind": "clang", "minimum": "3.3.0", "below": "11.0"} in torch["compiler_limits"]
    assert document["python"]["has_headers"]
    assert [tool["version"][0] for tool in document["tools"] if tool["name"] == "cudnn"] == ["9"]


def test_wheels_of_different_releases_are_no_toolkit(gpubuild, system):
    site = gpubuild.folder / "site"
    toolkit(site / "nvidia/cu13", "13.0.88")
    (site / "nvidia_nvvm-13.5.79.dist-info").mkdir()
    document = gpubuild.json("doctor", "--quick", "--python", "/usr/bin/python3", PYTHONPATH=site, code=1)
    (finding,) = [f for f in document["findings"] if f["severity"] == "error"]
    assert "nvidia-nvvm is 13.5.79" in finding["message"]
    assert "cuda-toolkit[nvcc,crt,nvvm,cccl,cudart," in finding["fix"]


def test_bad_tools_are_reported_and_the_good_one_is_chosen(gpubuild, system):
    toolkit(system / "usr/local/cuda-12.4", "12.4.131")
    pids = gpubuild.folder / "pids"
    hang = f"/bin/sleep 1000 & echo $! >> {pids}; wait"
    bodies = {
        "hung": hang,
        "noise": "/usr/bin/head -c 9999 /dev/urandom",
        "flood": "/usr/bin/yes",
        "crash": "kill -11 $$",
    }
    for number, (name, body) in enumerate(bodies.items(), 20):
        script(toolkit(system / f"usr/local/cuda-{name}", "13.0.88") / "bin/nvcc", body)
        script(system / f"usr/bin/g++-{number}", body)
    script(system / "usr/bin/python3", "echo rubbish")
    script(system / "usr/bin/cmake", hang)
    (system / "usr/local/cuda").symlink_to("nowhere")
    (system / "usr/bin/g++-30").symlink_to("g++-30")
    os.mkfifo(system / "usr/local/cuda-12.4/include/crt/math_functions.h")

    document = gpubuild.json("doctor", "--quick", CUDA_HOME=system / "usr/local/cuda")

    assert document["toolchain"]["cuda"]["version"] == "12.4.131"
    assert document["toolchain"]["host_compiler"]["path"] == str(system / "usr/bin/g++")
    reasons = " ".join(entry["reason"] for entry in document["rejected"])
    for symptom in ("did not finish in time", "printed no version", "printed without end", "exited with 139"):
        assert reasons.count(symptom) == 2
    assert {"variable-replaced", "python-not-found"} <= set(ids(document, "warning"))
    for pid in pids.read_text().split():
        state = Path(f"/proc/{pid}/stat")
        assert not state.exists() or ") Z " in state.read_text()


def test_a_cached_probe_is_repeated_only_after_a_change(gpubuild, system):
    calls = gpubuild.folder / "calls"
    nvcc = toolkit(system / "opt/cuda", "12.4.131") / "bin/nvcc"
    script(nvcc, f"echo >> {calls.parent}'/'calls\n" + nvcc_body("12.4.131"))
    first = gpubuild.json("detect")["toolkits"]
    assert gpubuild.json("detect")["toolkits"] == first
    assert len(calls.read_text()) == 2
    gpubuild("detect", "--no-cache")
    assert len(calls.read_text()) == 4
    script(nvcc, nvcc_body("12.4.132"))
    assert list(by_version(gpubuild.json("detect"))) == ["12.4.132"]


@pytest.mark.parametrize("damage", ["empty", "rubbish", "folder", "pipe", "unwritable"])
def test_a_damaged_cache_changes_nothing(gpubuild, system, damage):
    conda = toolkit(gpubuild.folder / "conda", "12.9.86")
    (conda / "conda-meta").mkdir()
    gpubuild.env |= {"CONDA_PREFIX": str(conda), "TMPDIR": str(gpubuild.folder)}
    expected = gpubuild.json("doctor", "--quick")
    entries = list((gpubuild.folder / "home/.cache/gpubuild/probes").iterdir())
    assert entries
    for entry in entries:
        entry.unlink()
        {"folder": entry.mkdir, "pipe": lambda e=entry: os.mkfifo(e), "empty": entry.touch}.get(
            damage, lambda e=entry: e.write_bytes(os.urandom(200))
        )()
    if damage == "unwritable":
        gpubuild.env["GPUBUILD_CACHE_DIR"] = "/proc/gpubuild"
    assert gpubuild.json("doctor", "--quick") == expected
    assert "V12.9.86" in gpubuild("run", "--", "nvcc", "--version").stdout


def test_awkward_paths_are_reported_as_they_are(gpubuild, system):
    root = toolkit(gpubuild.folder / AWKWARD, "12.4.131")
    document = gpubuild.json("doctor", "--quick", CUDA_HOME=root, GPUBUILD_CACHE_DIR=root / "cache")
    assert document["toolchain"]["cuda"]["root"] == str(root)
    assert str(root) in gpubuild("doctor", "--quick", "--cuda", root).stdout


def test_looking_runs_nothing_from_the_project(gpubuild, system):
    toolkit(system / "usr/local/cuda", "12.4.131")
    project = gpubuild.folder / "project"
    ran = gpubuild.folder / "ran"
    for name in ("nvcc", "g++", "gcc", "python3", "cmake", "bin/nvcc"):
        script(project / name, f": > {ran}")
    for name in ("setup.py", "os.py", "sysconfig.py", "site.py", "sitecustomize.py"):
        write(project / name, f"open({str(ran)!r}, 'w')")
    search = f":.:bin:{system}/usr/bin:/usr/bin"
    gpubuild("doctor", "--quick", ".", cwd=project, PATH=search, PYTHONPATH=project, code=None)
    assert gpubuild.json("detect", cwd=project, PATH=search, PYTHONPATH=project)["python"]["problem"] == ""
    assert not ran.exists()


def test_gpus_follow_cuda_visible_devices(gpubuild, system, nvml):
    toolkit(system / "usr/local/cuda", "13.0.88")
    gpubuild.env |= {"LD_LIBRARY_PATH": str(nvml), "STAND_IN_GPUS": "90,86"}

    def doctor(*arguments, **options):
        return gpubuild.json("doctor", "--quick", *arguments, **options)

    assert doctor()["toolchain"]["archs"] == ["8.6", "9.0"]
    assert doctor(CUDA_VISIBLE_DEVICES="1")["toolchain"]["archs"] == ["8.6"]
    assert ids(doctor("--require-gpu", CUDA_VISIBLE_DEVICES="", code=1), "error") == ["no-gpu"]
    assert ids(doctor(STAND_IN_CUDA=12040, code=1), "error") == ["driver-too-old"]
    for fault in ("mismatch", "hang"):
        assert "driver-not-working" in ids(doctor(STAND_IN_GPUS=fault), "warning")


def test_a_redacted_report_is_judged_like_the_machine(gpubuild, system):
    gpubuild.env |= {"USER": "someone", "API_TOKEN": "secret"}
    gpubuild.env["CUDA_HOME"] = str(toolkit(gpubuild.folder / "someone/cuda", "12.4.131", max_gcc=7))
    report = gpubuild("detect", "--json", "--redact").stdout
    assert "someone" not in report
    assert "secret" not in report
    saved = write(gpubuild.folder / "machine.json", report)
    assert ids(gpubuild.json("doctor", "--machine", saved, code=1), "error") == ["gcc-too-new"]


def test_predicts_every_measured_pair(gpubuild):
    """The saved machine held these real toolkits and compilers; the table says which pairs compile."""
    data = ROOT / "tests/data"
    header, *rows = [line.split("\t") for line in (data / "compiler-pairs.tsv").read_text().splitlines()[1:]]
    predicted = 0
    for cuda, *results in rows:
        for compiler, result in zip(header[1:], results, strict=True):
            pins = ["--cuda", cuda, "--host-compiler", compiler]
            gpubuild(
                "doctor", "--machine", data / "many-toolchains.json", *pins, code=0 if result == "ok" else 1
            )
            predicted += 1
    assert predicted == 81


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["docter"], "did you mean 'doctor'"),
        (["doctor", "--arch", "8,6"], "--arch 8,6 is not a list"),
        (["doctor", "--cuda", ""], "the value is empty"),
        (["doctor", "missing"], "missing does not exist"),
        (["doctor", "--machine", "/dev/zero"], "larger than the limit"),
        (["doctor", "--profile", "unknown"], "neither a file nor"),
        (["env", "--shell", "csh"], "csh"),
        (["run"], "name the command after --"),
    ],
)
def test_bad_usage_is_exit_2_with_a_document(gpubuild, arguments, complaint):
    result = gpubuild(*arguments, "--json", code=2)
    assert complaint in result.stderr
    assert json.loads(result.stdout)["ok"] is False


def test_the_executable_needs_only_the_c_library(gpubuild):
    dynamic = gpubuild.shell("readelf", "-d", PROGRAM).stdout.splitlines()
    needed = {line.split("[")[1].split(".so")[0] for line in dynamic if "(NEEDED)" in line}
    assert "libc" in needed
    assert all(
        name in ("libc", "libm", "libdl", "libpthread") or name.startswith("ld-linux") for name in needed
    )


def test_ctrl_c_during_the_proof_leaves_nothing(gpubuild, system):
    started, temporary = gpubuild.folder / "started", gpubuild.folder / "tmp"
    temporary.mkdir()
    compiling = f"case $1 in --version | --help) ;; *) : > {started}; exec /bin/sleep 1000 ;; esac\n"
    script(toolkit(system / "usr/local/cuda", "13.0.88") / "bin/nvcc", compiling + nvcc_body("13.0.88"))
    with subprocess.Popen([PROGRAM, "doctor"], env=gpubuild.env | {"TMPDIR": str(temporary)}) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.02)
        assert list(temporary.iterdir())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) < 0
    assert list(temporary.iterdir()) == []


def test_wsl_with_only_windows_toolkit(gpubuild):
    root = isolate(gpubuild)
    write(root / "proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")
    nvcc = write(root / "mnt/c/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.4/bin/nvcc.exe", "")
    document = gpubuild.json("doctor", "--quick", code=1, PATH=f"{gpubuild.env['PATH']}:{nvcc.parent}")
    assert ids(document, "error") == ["cuda-toolkit-not-found"]
    assert "mixed-toolchains" in ids(document, "warning")
