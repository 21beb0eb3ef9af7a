"""How the settings reach each shell, and what they cost."""

import json
import shutil
import subprocess

import pytest
from driver import MINGW_PREFIX, ids
from layouts import cl, vcvarsall
from wine import BUILD, PROGRAM

WRITE = f"{PROGRAM} env -q --output cuda.bat"


def test_the_unit_tests_pass_under_wine(pc):
    assert b"[  PASSED  ]" in pc.run(BUILD / "tests/unit_tests.exe", "--gtest_brief=1").stdout


def test_the_program_needs_only_windows_own_libraries():
    headers = subprocess.check_output([MINGW_PREFIX + "objdump", "-p", BUILD / "gpubuild.exe"], text=True)
    libraries = {line.split()[-1].lower() for line in headers.splitlines() if "DLL Name:" in line}
    # The universal C runtime is part of Windows 10 and later.
    libraries = {name for name in libraries if not name.startswith("api-ms-win-crt-")}
    assert {"kernel32.dll"} <= libraries <= {"advapi32.dll", "kernel32.dll", "ws2_32.dll"}


def test_the_script_changes_nothing_the_second_time(pc):
    pc.usual()
    pc.python(torch="2.1.2+cu118", cuda="11.8")
    once = pc.cmd(WRITE, "call cuda.bat")
    assert pc.cmd(WRITE, "call cuda.bat", "call cuda.bat") == once
    assert pc.cmd(*[WRITE, "call cuda.bat"] * 3) == once


def test_a_saved_script_builds_on_the_path_that_it_meets(pc):
    root = pc.usual()
    pc.cmd(WRITE)
    left = pc.cmd(f'call "{vcvarsall(root)}"', r'set "PATH=C:\later;%PATH%"', "call cuda.bat")
    assert left["PATH"].startswith(cl(root, "14.38.33130").removesuffix(r"\cl.exe"))
    assert r";C:\later;" in left["PATH"]
    assert "14.44" not in left["INCLUDE"] + left["LIB"]


def test_switching_toolchains_leaves_nothing_of_the_last(pc):
    pc.usual()
    pc.cuda("12.4")
    first, second = (
        f"{WRITE} --cuda {cuda} --msvc {msvc}" for cuda, msvc in [("11.8", "14.38"), ("12.4", "14.44")]
    )
    left = pc.cmd(first, "call cuda.bat", r'set "PATH=C:\later;%PATH%"', second, "call cuda.bat")
    assert "14.38" not in "".join(left.values())
    assert r";C:\later;" in left["PATH"]
    assert left["PATH"].index("v12.4") < left["PATH"].index("v11.8")
    assert left["LIB"].index("v12.4") < left["LIB"].index("v11.8")


def test_the_captured_settings_change_nothing_the_second_time(pc):
    pc.usual()
    pc.python()
    once = pc.json("env")["variables"]
    assert json.loads(pc.gpubuild("run", "--", PROGRAM, "env", "--json").stdout)["variables"] == once


def test_a_cached_env_starts_no_program(pc):
    root = pc.usual()
    pc.python(torch="2.1.2+cu118", cuda="11.8")
    first = pc.json("env")
    assert "vcvarsall" in pc.starts()
    again = pc.gpubuild("env", "--json", "-v")
    assert json.loads(again.stdout) == first
    assert (pc.starts(), again.stderr) == ([], b"")

    script = pc.path(vcvarsall(root))
    script.write_bytes(script.read_bytes() + b"@set ADDED=1\r\n")
    assert pc.json("env")["variables"]["ADDED"] == "1"
    pc.studio("17.9", "14.39.33519", root=r"C:\New")
    assert pc.json("env")["variables"]["VCToolsVersion"] == "14.39.33519"


def test_vcvarsall_sees_nothing_of_the_users(pc):
    pc.usual(extra='@set "SEEN=[%SECRET%%INCLUDE%]"')
    pc.env |= {
        "SECRET": "token",
        "INCLUDE": r"C:\mine",
        "WINEPATH": ";".join(rf"C:\long\{i:090}" for i in range(90)),
    }
    variables = pc.json("env")["variables"]
    assert variables["SEEN"] == "[]"
    assert "SECRET" not in variables
    assert len(variables["PATH"]) > 8191
    assert b"cmd cannot hold PATH" in pc.gpubuild("env", "--shell", "cmd", code=2).stderr


@pytest.mark.parametrize(
    ("fault", "evidence"),
    [
        ("@echo [ERROR:VsDevCmd.bat] *** encountered errors\n@exit /b 0", "[ERROR:VsDevCmd.bat]"),
        ("@echo Fehler: Pfad ungültig\n@exit /b 0", "it put no cl.exe on PATH"),
        ("@set _TOOLSET=14.44.35207", r"14.44.35207\bin"),
    ],
)
def test_a_vcvarsall_that_fails_with_exit_code_0(pc, fault, evidence):
    pc.usual(extra=fault)
    for _ in range(2):
        document = pc.json("env", code=1)
        assert ids(document) == ["vcvarsall-failed"]
        assert evidence in document["findings"][0]["evidence"]
        assert "vcvarsall" in pc.starts()
    left = pc.cmd(WRITE, "call cuda.bat")
    assert left["STATUS"] == "1"
    assert "DISTUTILS_USE_SDK" not in left


def test_a_program_that_vcvarsall_starts_may_print_any_bytes(pc):
    pc.usual(extra="@" + pc.program(r"C:\noise.exe", out=b"\x82\xa0\n"))
    assert pc.json("env")["variables"]["VCToolsVersion"] == "14.38.33130"


def profile(pc, value):
    pc.write(r"C:\work\p.json", json.dumps({"name": "p", "variables": {"VALUE": value}}))
    return "--profile", "p.json"


@pytest.mark.parametrize("value", ["a & b | c < d > e ^ (f) ; = ,", "100% %PATH% %1 !PATH!", "é ü \\"])
def test_cmd_holds_an_awkward_value(pc, value):
    pc.usual()
    assert pc.cmd(f"{WRITE} {' '.join(profile(pc, value))}", "call cuda.bat")["VALUE"] == value


@pytest.mark.parametrize("value", ['a" & calc & "', "a\nb", "a\x1ab", "日本語", "x" * 9000], ids=range(5))
def test_cmd_refuses_what_it_cannot_hold(pc, value):
    pc.usual()
    result = pc.gpubuild("env", "--shell", "cmd", "--output", "cuda.bat", *profile(pc, value), code=2)
    assert b"gpubuild run" in result.stderr
    assert not pc.path(r"C:\work\cuda.bat").exists()
    assert pc.json("env", *profile(pc, value))["variables"]["VALUE"] == value


def test_delayed_expansion_stops_a_script_that_it_would_change(pc):
    pc.usual()
    left = pc.cmd(
        f"{WRITE} {' '.join(profile(pc, 'a!b'))}", "setlocal EnableDelayedExpansion", "call cuda.bat"
    )
    assert left["STATUS"] == "1"
    assert "VALUE" not in left


def test_bash_reads_the_settings_for_git_bash(pc):
    pc.usual()
    pc.env["MSYSTEM"] = "MINGW64"
    script = pc.gpubuild("env").stdout + b'printf "%s\\n" "${PATH%%:*}" "$CUDA_HOME"'
    first, root = subprocess.check_output(["bash"], input=script).decode().splitlines()
    assert first.startswith("/c/Program Files/Microsoft Visual Studio/2022/Community/VC/Tools/MSVC/14.38")
    assert root.startswith(r"C:\Program Files\NVIDIA")


def test_setup_exports_vcvarsalls_variables_to_ci(pc):
    root = pc.usual()
    folder = cl(root, "14.38.33130").removesuffix(r"\cl.exe")
    pc.gpubuild("setup", "--no-smoke", env={"GITHUB_ENV": r"C:\work\env", "GITHUB_PATH": r"C:\work\path"})
    assert "VCToolsVersion=14.38.33130" in pc.path(r"C:\work\env").read_text().splitlines()
    assert pc.path(r"C:\work\path").read_text().splitlines()[-1] == folder
    assert (
        pc.gpubuild("env", "--shell", "azure").stdout.decode().endswith(f"##vso[task.prependpath]{folder}\n")
    )


def test_run_passes_arguments_output_and_the_exit_code(pc):
    pc.usual()
    words = ["", "a b\\", 'a\\"b c', "\t", "é日", "%PATH%", "&", "*"]
    result = pc.gpubuild("run", "--", pc.program(r"C:\a b\echo.exe", echo=""), *words, code=7)
    assert result.stdout.decode() == "".join(f"<{word}>" for word in words)


def test_run_finds_a_batch_file_and_keeps_its_arguments_text(pc):
    pc.usual()
    pc.write_batch(r"C:\tools (x)\job.cmd", ['@set "FIRST=%~1"', "@set FIRST", "@exit /b 5"])
    pc.env["WINEPATH"] = r"C:\tools (x)"
    assert pc.gpubuild("run", "--", "job", "a&echo b", code=5).stdout == b"FIRST=a&echo b\r\n"
    assert b"cannot pass a quote" in pc.gpubuild("run", "--", "job", 'a"&echo b', code=2).stderr


def test_nothing_in_the_current_folder_runs(pc):
    pc.usual()
    for name in ("cl", "cmd", "nvcc", "python", "vswhere", "cmake", "tool"):
        pc.program(rf"C:\work\{name}.exe")
    pc.write(r"C:\work\nvml.dll", (pc.folder / "nvml.dll").read_bytes())
    pc.env |= {"WINEPATH": ".", "STAND_IN_GPUS": "86"}
    assert pc.json("detect")["gpus"] == []
    pc.gpubuild("run", "--", "tool", code=2)
    assert [start for start in pc.starts() if start.startswith(r"C:\work")] == []


def test_a_saved_machine_gives_the_same_script(pc):
    pc.usual()
    pc.write(r"C:\work\machine.json", pc.gpubuild("detect", "--json").stdout)
    script = pc.gpubuild("env", "--shell", "cmd").stdout
    assert pc.gpubuild("env", "--shell", "cmd", "--machine", "machine.json").stdout == script
    assert "vcvarsall-not-run" in ids(pc.json("env", "--machine", "machine.json"), "warning")


def test_patch_repairs_and_reverts_a_file_beyond_260_characters(pc):
    source = b'void f(int n) {\r\n  AT_CHECK(n > 0, "n");\r\n}\r\n'
    file = pc.write("C:\\work\\é\\" + "\\".join(["d" * 90] * 3) + r"\a.cpp", source)
    pc.gpubuild("patch", "é", "--cuda", "12.4", "--torch", "2.6")
    assert file.read_bytes() == source.replace(b"AT_CHECK", b"TORCH_CHECK")
    pc.gpubuild("patch", "é", "--revert")
    assert file.read_bytes() == source


def test_a_read_only_file_is_reverted_after_the_journal_is_removed(pc):
    source = b"void f(int n) { AT_CHECK(n); }\r\n"
    file = pc.write(r"C:\work\p\a.cpp", source)
    file.chmod(0o444)
    pc.gpubuild("patch", "p", "--cuda", "12.4", "--torch", "2.6")
    assert b"TORCH_CHECK" in file.read_bytes()
    shutil.rmtree(file.parent / ".gpubuild")
    pc.gpubuild("patch", "p", "--revert")
    assert (file.read_bytes(), file.stat().st_mode & 0o222) == (source, 0)


def test_doctor_fails_a_toolchain_that_builds_nothing(pc):
    pc.usual()
    assert pc.json("doctor", code=1)["proof"]["build"] == "failed"
