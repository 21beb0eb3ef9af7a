"""Machines as users report them. Where one has a toolchain, cmd runs the script and `check` holds what it leaves
against doctor's choice and the captured settings."""

import shutil

import pytest
from driver import ids
from layouts import KITS, PROGRAMS, RECORDS, VSWHERE, cl, vcvarsall
from wine import PROGRAM


def doctor(pc, *flags, code=0):
    return pc.json("doctor", "--quick", *flags, code=code)


def finding(document, cause):
    return next(f for f in document["findings"] if f["id"] == cause)


def entries(value):
    return [entry.lower().rstrip("\\") for entry in value.split(";") if entry]


def check(pc, toolset, cuda, *flags):
    """Returns doctor's document and the variables that the script leaves."""
    document = doctor(pc, *flags)
    toolchain = document["toolchain"]
    assert toolchain["msvc"]["toolset"] == toolset
    assert toolchain["cuda"]["version"].startswith(cuda)
    left = pc.cmd(f"{PROGRAM} env -q {' '.join(flags)} > cuda.bat", "call cuda.bat")
    assert left["STATUS"] == "0"
    compiler = toolchain["host_compiler"]["path"]
    assert entries(left["PATH"])[0] + r"\cl.exe" == compiler.lower()
    assert left["CUDAHOSTCXX"] == compiler
    assert left["CUDA_PATH"] == left["CUDA_HOME"] == toolchain["cuda"]["root"]
    assert left["DISTUTILS_USE_SDK"] == left["MSSDK"] == "1"
    settings = pc.json("env", *flags)
    for name, value in settings["variables"].items():
        # The script may leave a folder on PATH twice.
        assert list(dict.fromkeys(entries(left[name.upper()]))) == list(dict.fromkeys(entries(value))), name
    assert not {name.upper() for name in settings["unset"] if "PREINIT" not in name} & left.keys()
    return document, left


def enter_prompt(pc, root, *arguments):
    """From here on, programs start as from that developer prompt."""
    plain = pc.cmd()
    prompt = pc.cmd(f'call "{vcvarsall(root)}" {" ".join(arguments)}')
    pc.env |= {name: value for name, value in prompt.items() if name not in plain}
    pc.env["WINEPATH"] = prompt["PATH"].partition(";" + plain["PATH"])[0]


def test_cuda_11_8_takes_the_older_side_by_side_toolset(pc):
    root = pc.usual()
    document, left = check(pc, "14.38.33130", "11.8")
    assert document["toolchain"]["msvc"] == {
        "instance": root,
        "toolset": "14.38.33130",
        "vcvarsall": vcvarsall(root),
    }
    assert document["toolchain"]["sdk"] == {"version": "10.0.22621.0", "root": KITS}
    assert "14.44.35207 is too new" in document["rejected"][0]["reason"]
    assert left["VSCMD_ARG_TGT_ARCH"] == "x64"
    call = f'@call "{vcvarsall(root)}" x64 10.0.22621.0 -vcvars_ver=14.38.33130\r\n'
    assert call.encode() in pc.path(r"C:\work\cuda.bat").read_bytes()


def test_only_a_toolset_that_is_too_new(pc):
    pc.sdk()
    pc.cuda("11.8")
    root = pc.studio("17.14", "14.44.35207")
    problem = finding(doctor(pc, code=1), "msvc-too-new")
    assert (
        f'modify --installPath "{root}" --add Microsoft.VisualStudio.Component.VC.14.39.17.9.x86.x64'
        in problem["fix"]
    )
    assert "\nor install CUDA " in problem["fix"]
    assert "CUDA 12.4 or later" in problem["evidence"]
    assert pc.gpubuild("env", "--shell", "cmd", code=1).stdout == b""


def test_a_header_edited_to_admit_the_toolset_meets_the_stl(pc):
    pc.sdk()
    root = pc.cuda("12.1")
    pc.write(
        rf"{root}\include\crt\host_config.h", "#if _MSC_VER < 1910 || _MSC_VER >= 2000\n#error no\n#endif\n"
    )
    pc.studio("17.12", "14.42.34433")
    assert "yvals_core.h" in finding(doctor(pc, code=1), "msvc-stl-needs-newer-cuda")["evidence"]


def test_toolset_14_40_moves_to_the_newer_toolkit(pc):
    pc.sdk()
    pc.env["CUDA_PATH"] = pc.cuda("12.1")
    pc.cuda("12.4")
    pc.studio("17.10", "14.40.33807")
    document, _ = check(pc, "14.40.33807", "12.4")
    assert "CUDA_PATH is replaced" in finding(document, "msvc-too-new")["message"]


def test_a_github_runner_with_visual_studio_2026(pc):
    pc.sdk("10.0.26100.0")
    pc.cuda("13.1")
    pc.studio("18.9", "14.51.36231", "14.44.35207", edition="Enterprise", integrates=["13.1"])
    _, left = check(pc, "14.44.35207", "13.1")
    assert left["CMAKE_GENERATOR"] == "Visual Studio 18 2026"
    assert left["CMAKE_GENERATOR_TOOLSET"] == "v143,version=14.44.35207,cuda=13.1,host=x64"


def test_cuda_13_2_needs_the_conforming_preprocessor(pc):
    pc.sdk()
    root = pc.cuda("13.2")
    pc.studio("18.0", "14.50.35717")
    pc.env["CL"] = "/utf-8"
    _, left = check(pc, "14.50.35717", "13.2")
    assert "-Xcompiler=/Zc:preprocessor" in left["NVCC_APPEND_FLAGS"]
    assert left["CL"] == "/utf-8 /Zc:preprocessor"
    assert rf"{root}\bin\x64".lower() in entries(left["PATH"])


def test_a_preview_toolset_among_the_others(pc):
    pc.sdk()
    pc.cuda("13.2")
    root = pc.studio("18.5", "14.50.35717", "14.51.36014")
    pc.write(rf"{root}\VC\Auxiliary\Build\Microsoft.VCToolsVersion.Preview.txt", "14.51.36014\r\n")
    pc.path(rf"{root}\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt").unlink()
    document, _ = check(pc, "14.50.35717", "13.2")
    assert document["rejected"][0]["reason"].endswith("is no preview")


def test_a_preview_studio_loses_unless_it_is_named(pc):
    pc.sdk()
    pc.cuda("12.8")
    pc.studio("17.14", "14.44.35128", edition="Preview", isPrerelease=True)
    pc.studio("16.11", "14.29.30133")
    check(pc, "14.29.30133", "12.8")
    check(pc, "14.44.35128", "12.8", "--msvc", "2022")


def test_visual_studio_2019_beside_2022(pc):
    pc.sdk()
    pc.cuda("11.3")
    pc.studio("17.9", "14.39.33519")
    root = pc.studio("16.11", "14.29.30133", integrates=["11.3"])
    _, left = check(pc, "14.29.30133", "11.3")
    assert (left["CMAKE_GENERATOR"], left["CMAKE_GENERATOR_PLATFORM"]) == ("Visual Studio 16 2019", "x64")
    assert left["CMAKE_GENERATOR_INSTANCE"] == root


def test_build_tools_lack_cudas_msbuild_files(pc):
    root = pc.usual(edition="BuildTools")
    ninja = pc.program(
        rf"{root}\Common7\IDE\CommonExtensions\Microsoft\CMake\Ninja\ninja.exe", out="1.12.1\r\n"
    )
    pc.env |= {"CMAKE_GENERATOR": "Visual Studio 17 2022", "CMAKE_GENERATOR_PLATFORM": "x64"}
    document, left = check(pc, "14.38.33130", "11.8")
    assert "vs-cuda-integration-missing" in ids(document, "warning")
    assert left["CMAKE_GENERATOR"] == "Ninja"
    assert "CMAKE_GENERATOR_PLATFORM" not in left
    assert ninja.lower().removesuffix(r"\ninja.exe") in entries(left["PATH"])


def test_a_cmake_too_old_for_the_generator(pc):
    pc.sdk()
    pc.cuda("13.2")
    pc.studio("18.0", "14.50.35717", integrates=["13.2"])
    pc.program(r"C:\CMake\cmake.exe", out="cmake version 3.31.6\r\n")
    pc.env["WINEPATH"] = r"C:\CMake"
    assert check(pc, "14.50.35717", "13.2")[1]["CMAKE_GENERATOR"] == "Ninja"


def test_custom_folders_with_awkward_names(pc):
    pc.sdk(root=r"C:\Kits")
    pc.registry(r"Microsoft\Windows Kits\Installed Roots", "KitsRoot10", "C:\\Kits\\")
    root = pc.cuda("12.4", root=r"C:\Büro & Co (x)\CUDA")
    pc.registry(r"NVIDIA Corporation\GPU Computing Toolkit\CUDA\v12.4", "InstallDir", root, "/reg:64")
    pc.studio("17.14", "14.44.35207", root=r"C:\Entwürfe (R&D)\VS")
    assert check(pc, "14.44.35207", "12.4")[1]["CUDA_HOME"] == root


@pytest.mark.parametrize("answer", [None, "", "Visual Studio Locator\r\n[{", '[{"installationPath": 3}]'])
def test_the_installers_records_stand_in_for_vswhere(pc, answer):
    pc.usual(root=r"C:\VS")
    pc.path(VSWHERE).unlink() if answer is None else pc.write(VSWHERE + ".out", answer)
    check(pc, "14.38.33130", "11.8")
    assert pc.json("detect")["studios"][0]["origins"] == ["installer's record"]


def test_a_copied_installation_without_any_record(pc):
    pc.usual()
    pc.path(VSWHERE).unlink()
    shutil.rmtree(pc.path(RECORDS))
    check(pc, "14.38.33130", "11.8")


def test_an_interrupted_installation_is_the_last_resort(pc):
    pc.usual(isComplete=False)
    document, _ = check(pc, "14.38.33130", "11.8")
    assert 'setup.exe" repair' in finding(document, "visual-studio-incomplete")["fix"]
    pc.studio("16.11", "14.29.30133")
    check(pc, "14.29.30133", "11.8")


def test_a_removed_toolset_and_a_moved_studio_leave_traces(pc):
    root = pc.usual()
    pc.write(rf"{root}\VC\Tools\MSVC\14.39.33519\lib\x64\leftover.lib")
    shutil.rmtree(pc.path(pc.studio("16.11", "14.29.30133")))
    document, _ = check(pc, "14.38.33130", "11.8")
    assert any("has no cl.exe" in rejected["reason"] for rejected in document["rejected"])
    assert pc.json("detect")["studios"][1]["problem"] == "its folder is gone"


def test_no_visual_studio_but_mingw(pc):
    pc.cuda("12.4")
    pc.program(r"C:\mingw64\bin\g++.exe")
    pc.env["WINEPATH"] = r"C:\mingw64\bin"
    assert (
        "winget install Microsoft.VisualStudio.2022.BuildTools"
        in finding(doctor(pc, code=1), "msvc-not-installed")["fix"]
    )


def test_visual_studio_without_the_cpp_workload(pc):
    pc.cuda("12.4")
    pc.studio("17.14")
    problem = finding(doctor(pc, code=1), "msvc-not-installed")
    assert "has no C++ tools" in problem["evidence"]
    assert "--add Microsoft.VisualStudio.Component.VC.Tools.x86.x64" in problem["fix"]


def test_the_compiler_without_an_sdk(pc):
    pc.cuda("12.4")
    pc.studio("17.14", "14.44.35207")
    pc.sdk("10.0.10240.0", without=["um", "rc.exe"])
    problem = finding(doctor(pc, code=1), "windows-sdk-missing")
    assert r"lacks Include\10.0.10240.0\um\windows.h" in problem["evidence"]
    assert "Windows11SDK" in problem["fix"]


def test_the_newest_sdk_is_partial(pc):
    pc.usual()
    pc.sdk("10.0.9600.0")
    pc.sdk("10.0.26100.0", without=["kernel32"])
    assert check(pc, "14.38.33130", "11.8")[1]["WINDOWSSDKVERSION"] == "10.0.22621.0\\"
    assert check(pc, "14.38.33130", "11.8", "--sdk", "10.0.9600")[1]["WINDOWSSDKVERSION"] == "10.0.9600.0\\"
    assert "pin-not-met" in ids(doctor(pc, "--sdk", "26100", code=1))


def test_the_32_bit_developer_prompt(pc):
    enter_prompt(pc, pc.usual())
    pc.env["INCLUDE"] += r";C:\mine\include"
    document, left = check(pc, "14.38.33130", "11.8")
    assert "msvc-32bit-host" in ids(document, "warning")
    assert "14.44" not in left["PATH"] + left["INCLUDE"] + left["LIB"]
    assert entries(left["INCLUDE"])[-1] == r"c:\mine\include"


def test_an_active_prompt_that_works_is_kept(pc):
    pc.sdk("10.0.19041.0")
    root = pc.usual()
    pc.python(torch="2.6.0+cu124", cuda="12.4")
    pc.cuda("12.4")
    enter_prompt(pc, root, "x64", "10.0.19041.0", "-vcvars_ver=14.38.33130")
    pc.env["WINEPATH"] += r";C:\Python"
    document, _ = check(pc, "14.38.33130", "12.4")
    assert document["toolchain"]["sdk"]["version"] == "10.0.19041.0"
    assert "distutils-use-sdk-unset" in ids(document)


def test_the_32_bit_compiler_put_on_path_by_hand(pc):
    root = pc.usual()
    pc.env["WINEPATH"] = cl(root, "14.38.33130", "x86").removesuffix(r"\cl.exe")
    assert "msvc-32bit-host" in ids(check(pc, "14.38.33130", "11.8")[0], "warning")


def test_pytorch_decides_the_toolkit_and_so_the_toolset(pc):
    pc.usual()
    pc.env["CUDA_PATH_V12_8"] = pc.cuda("12.8", root=r"C:\cuda128")
    check(pc, "14.44.35207", "12.8")
    pc.python(torch="2.1.2+cu118", cuda="11.8")
    document, left = check(pc, "14.38.33130", "11.8")
    assert "cl-not-on-path" in ids(document)
    assert r"c:\python\libs" in entries(left["LIB"])


def test_the_default_pytorch_wheel_is_cpu_only(pc):
    pc.usual()
    pc.python(torch="2.11.0+cpu")
    document, _ = check(pc, "14.38.33130", "11.8")
    assert "pip install torch" in finding(document, "torch-without-cuda")["evidence"]


def test_cuda_from_conda(pc):
    pc.sdk()
    pc.studio("17.14", "14.44.35207", integrates=["12.8"])
    prefix = pc.env["CONDA_PREFIX"] = pc.python(prefix=r"C:\miniconda3\envs\nerf")
    pc.write(rf"{prefix}\conda-meta\history")
    pc.cuda("12.8", root=rf"{prefix}\Library", lib="lib")
    _, left = check(pc, "14.44.35207", "12.8")
    assert pc.json("detect")["toolkits"][0]["layout"] == "conda"
    assert rf"{prefix}\library\lib".lower() in entries(left["LIB"])
    assert left["CMAKE_GENERATOR"] == "Ninja"


def test_the_driver_and_the_gpu_limit_the_toolkit(pc):
    pc.usual()
    pc.cuda("13.0")
    pc.gpus("86", "12020")
    assert check(pc, "14.38.33130", "11.8")[1]["TORCH_CUDA_ARCH_LIST"] == "8.6"


def test_variables_with_quotes_another_case_and_mingw(pc):
    pc.usual()
    pc.cuda("12.4")
    pc.env |= {"Cuda_Home": rf'"{PROGRAMS.upper()}\nvidia gpu computing toolkit\cuda\v11.8\"', "CXX": "g++"}
    document, left = check(pc, "14.38.33130", "11.8")
    assert "mixed-toolchains" in ids(document, "warning")
    assert left["CXX"] == "cl"
    assert len(pc.json("detect")["toolkits"]) == 2


def test_the_guides_cuda_9_with_toolset_14_11(pc):
    pc.sdk("10.0.17763.0")
    pc.sdk("10.0.26100.0")
    pc.cuda("9.0")
    root = pc.studio("15.9", "14.16.27023", integrates=["9.0"])
    assert "Component.VC.Tools.14.11" in finding(doctor(pc, code=1), "msvc-too-new")["fix"]
    pc.toolset(root, "14.11.25503")
    document, left = check(pc, "14.11.25503", "9.0")
    assert document["toolchain"]["sdk"]["version"] == "10.0.17763.0"
    assert left["CMAKE_GENERATOR"] == "Visual Studio 15 2017"
    assert left["CMAKE_GENERATOR_TOOLSET"] == "v141,version=14.11,cuda=9.0,host=x64"
    assert "FORCE_PY27_BUILD" not in left


def test_the_guides_cuda_8_with_visual_studio_2015_and_python_2_7(pc):
    pc.sdk_8_1()
    pc.sdk("10.0.17763.0")
    pc.cuda("8.0")
    pc.python("2.7.18")
    pc.studio("15.9", "14.16.27023", "14.11.25503")
    root = pc.old_studio("14.0", root=r"C:\VS2015")
    pc.env["VS140COMNTOOLS"] = root + "\\Common7\\Tools\\"
    document, left = check(pc, "14.0", "8.0")
    assert document["toolchain"]["sdk"]["version"] == "8.1"
    assert left["CUDAHOSTCXX"] == rf"{root}\VC\bin\amd64\cl.exe"
    assert left["FORCE_PY27_BUILD"] == "1"


def test_toolset_140_gets_rc_exe_from_a_newer_sdk(pc):
    pc.sdk("10.0.17763.0")
    pc.cuda("9.0")
    pc.old_studio("14.0")
    assert rf"{KITS}\bin\10.0.17763.0\x64".lower() in entries(check(pc, "14.0", "9.0")[1]["PATH"])


@pytest.mark.parametrize("version", ["10.0", "12.0"])
def test_an_old_studio_in_the_registry_needs_no_sdk(pc, version):
    pc.cuda("8.0")
    root = pc.old_studio(version, root=r"C:\Old")
    pc.registry(r"Microsoft\VisualStudio\SxS\VC7", version, root + "\\VC\\")
    assert check(pc, version, "8.0")[0]["toolchain"]["sdk"] is None


def test_git_bash_puts_gnu_link_first(pc):
    pc.usual()
    pc.program(rf"{PROGRAMS}\Git\usr\bin\link.exe")
    pc.env |= {"MSYSTEM": "MINGW64", "WINEPATH": rf"{PROGRAMS}\Git\usr\bin"}
    assert "gnu-link-hides-msvc" in ids(check(pc, "14.38.33130", "11.8")[0], "warning")
    assert pc.json("detect")["subsystem"] == "msys2"


def test_cygwins_python(pc):
    pc.usual()
    pc.write(pc.python(prefix=r"C:\cygwin64\bin") + r"\cygwin1.dll")
    pc.env["SHELL"] = "/bin/bash"
    assert "mixed-toolchains" in ids(check(pc, "14.38.33130", "11.8")[0], "warning")
    assert b":/cygdrive/c/cygwin64/bin:" in pc.gpubuild("env", "--shell", "sh").stdout


def test_a_pin_lists_what_is_installed(pc):
    pc.usual()
    problem = finding(doctor(pc, "--msvc", "v142", code=1), "pin-not-met")
    assert "14.38.33130" in problem["evidence"]
    assert "leave out --msvc" in finding(doctor(pc, "--msvc", "14.44", code=1), "msvc-too-new")["fix"]
