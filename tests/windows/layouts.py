"""Lays out Visual Studio, CUDA and the SDK on Wine's drive C:, with stand-ins for their programs."""

import json
import shutil

from wine import Wine

PROGRAMS = r"C:\Program Files"
PROGRAMS_X86 = r"C:\Program Files (x86)"
KITS = rf"{PROGRAMS_X86}\Windows Kits\10"
VSWHERE = rf"{PROGRAMS_X86}\Microsoft Visual Studio\Installer\vswhere.exe"
RECORDS = r"C:\ProgramData\Microsoft\VisualStudio\Packages\_Instances"
YEARS = {15: "2017", 16: "2019", 17: "2022", 18: "18"}

# The _MSC_VER that each release's host_config.h admits.
MSVC_BOUNDS = {
    "8.0": (1600, 1900),
    "9.0": (1600, 1911),
    "10.0": (1700, 1919),
    "10.2": (1700, 1929),
    "11.3": (1910, 1929),
    "11.8": (1910, 1939),
    "12.1": (1910, 1939),
    "12.4": (1910, 1949),
    "12.8": (1910, 1949),
    "13.0": (1920, 1949),
    "13.1": (1920, 1949),
    "13.2": (1920, 1959),
}
# The CUDA that yvals_core.h asks for, from each toolset on.
STL_FLOORS = {"14.34": "11.6", "14.41": "12.4", "14.51": "13.2"}

# As the real one does, it adds to what it finds, and exits with 0 after an error.
VCVARSALL = r"""@echo vcvarsall>> C:\starts.log
@set "_ARCH=x86" & set "_SDK={sdk}" & set "_TOOLSET={default}"
:next
@if "%1"=="" goto parsed
@set "_WORD=%1"
@if "%1"=="x64" set "_ARCH=x64"
@if "%_WORD:~0,3%"=="10." set "_SDK=%1"
@if "%1"=="8.1" set "_SDK=%1"
@if "%1"=="-vcvars_ver" set "_TOOLSET=%2"
@shift
@goto next
:parsed
@if exist "{root}\VC\Tools\MSVC\%_TOOLSET%\include" goto found
@echo [ERROR:vcvars.bat] Toolset directory for version '%_TOOLSET%' was not found.
@exit /b 0
:found
{extra}
@if not defined __VSCMD_PREINIT_PATH set "__VSCMD_PREINIT_PATH=%PATH%"
@set "VSINSTALLDIR={root}\"
@set "VCINSTALLDIR={root}\VC\"
@set "VCToolsVersion=%_TOOLSET%"
@set "VCToolsInstallDir={root}\VC\Tools\MSVC\%_TOOLSET%\"
@set "VSCMD_VER={version}"
@set "VSCMD_ARG_TGT_ARCH=%_ARCH%"
@set "WindowsSdkDir={kits}\"
@set "WindowsSDKVersion=%_SDK%\"
@set "PATH=%VCToolsInstallDir%bin\Host%_ARCH%\%_ARCH%;{root}\Common7\IDE\;{kits}\bin\%_SDK%\%_ARCH%;%PATH%"
@set "PATH=%PATH%;{root}\Common7\IDE\CommonExtensions\Microsoft\CMake\Ninja"
@set "INCLUDE=%VCToolsInstallDir%include;{kits}\include\%_SDK%\um;%INCLUDE%"
@set "LIB=%VCToolsInstallDir%lib\%_ARCH%;{kits}\lib\%_SDK%\um\%_ARCH%;%LIB%"
@set "_ARCH=" & set "_SDK=" & set "_TOOLSET=" & set "_WORD="
@echo [vcvarsall.bat] Environment initialized
"""

OLD_VCVARSALL = r"""@echo vcvarsall>> C:\starts.log
@if not "%3"=="" goto usage
@set "VSINSTALLDIR={root}\"
@set "VCINSTALLDIR={root}\VC\"
@set "Platform=X64"
@set "PATH={root}\VC\BIN\amd64;%PATH%"
@set "INCLUDE={root}\VC\INCLUDE;%INCLUDE%"
@set "LIB={root}\VC\LIB\amd64;%LIB%"
@goto :eof
:usage
@echo Error in script usage. The correct usage is:
"""


def vcvarsall(root):
    return rf"{root}\VC\Auxiliary\Build\vcvarsall.bat"


def cl(root, toolset, arch="x64"):
    return rf"{root}\VC\Tools\MSVC\{toolset}\bin\Host{arch}\{arch}\cl.exe"


class Machine(Wine):
    """One test's machine. `clear` takes away all that it added."""

    def __init__(self, folder):
        super().__init__(folder)
        self.env |= {"GPUBUILD_CACHE_DIR": r"C:\work\cache"}
        self.instances = []
        self.keys = []
        shared = [
            self.drive,
            self.path(PROGRAMS),
            self.path(PROGRAMS_X86),
            self.path(r"C:\ProgramData\Microsoft"),
        ]
        self.shared = {folder: set(folder.iterdir()) for folder in shared}
        self.path(r"C:\work").mkdir()

    def clear(self):
        for key, view in self.keys:
            self.run("reg", "delete", key, "/f", view, code=None)
        for folder, before in self.shared.items():
            for added in set(folder.iterdir()) - before:
                shutil.rmtree(added) if added.is_dir() else added.unlink()

    def starts(self):
        """The stand-ins that have run since the last call."""
        log = self.path(r"C:\starts.log")
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    def program(self, path, **behaviour):
        shutil.copy(self.folder / "stand_in.exe", self.write(path))
        for extension, content in behaviour.items():
            self.write(f"{path}.{extension}", content)
        return path

    def registry(self, key, name, value, view="/reg:32"):
        self.keys.append((rf"HKLM\SOFTWARE\{key}", view))
        self.run("reg", "add", self.keys[-1][0], "/v", name, "/d", value, "/f", view)

    def studio(self, version, *toolsets, edition="Community", root=None, integrates=(), extra="", **record):
        """Visual Studio 2017 or later. The first toolset is its default; `record` overrides vswhere's fields."""
        major = int(version.split(".")[0])
        programs = PROGRAMS if major >= 17 and edition != "BuildTools" else PROGRAMS_X86
        root = root or rf"{programs}\Microsoft Visual Studio\{YEARS[major]}\{edition}"
        self.write(rf"{root}\Common7\IDE\devenv.isolation.ini")
        for toolset in toolsets:
            self.toolset(root, toolset)
        if toolsets:
            self.write(
                rf"{root}\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt", toolsets[0] + "\r\n"
            )
            script = VCVARSALL.format(
                root=root, version=version, default=toolsets[0], sdk="10.0.22621.0", kits=KITS, extra=extra
            )
            self.write_batch(vcvarsall(root), script.splitlines())
        targets = r"Common7\IDE\VC\VCTargets" if major == 15 else rf"MSBuild\Microsoft\VC\v{major}0"
        for cuda in integrates:
            self.write(rf"{root}\{targets}\BuildCustomizations\CUDA {cuda}.props")
        product = f"Microsoft.VisualStudio.Product.{edition}"
        common = {"installationPath": root, "installationVersion": version + ".36310.24"}
        state = common | {"product": {"id": product}, "channelId": f"VisualStudio.{major}.Release"}
        self.write(rf"{RECORDS}\{len(self.instances):08x}\state.json", json.dumps(state))
        listed = {"productId": product, "isComplete": True, "isPrerelease": False, "displayName": "生成工具"}
        self.instances.append(common | listed | record)
        self.program(VSWHERE, out=json.dumps(self.instances, ensure_ascii=False, indent=2))
        return root

    def toolset(self, root, toolset):
        for arch in ("x64", "x86"):
            self.program(cl(root, toolset, arch))
            self.program(cl(root, toolset, arch).replace("cl.exe", "link.exe"))
        floors = [cuda for first, cuda in STL_FLOORS.items() if toolset >= first]
        error = f'_EMIT_STL_ERROR(STL1002, "expected CUDA {floors[-1]} or newer.");\r\n' if floors else ""
        self.write(rf"{root}\VC\Tools\MSVC\{toolset}\include\yvals_core.h", error)

    def old_studio(self, version, root=None):
        """Visual Studio 2010 to 2015, which nothing points to yet."""
        root = root or rf"{PROGRAMS_X86}\Microsoft Visual Studio {version}"
        self.program(rf"{root}\VC\bin\cl.exe")
        self.program(rf"{root}\VC\bin\amd64\cl.exe")
        self.write_batch(rf"{root}\VC\vcvarsall.bat", OLD_VCVARSALL.format(root=root).splitlines())
        return root

    def sdk(self, version="10.0.22621.0", root=KITS, without=()):
        files = [
            r"Include\{}\um\Windows.h",
            r"Include\{}\ucrt\stdlib.h",
            r"Lib\{}\um\x64\kernel32.Lib",
            r"bin\{}\x64\rc.exe",
        ]
        for file in files:
            if not any(part in file for part in without):
                self.write(rf"{root}\{file.format(version)}")

    def sdk_8_1(self):
        for file in (r"Include\um\Windows.h", r"Lib\winv6.3\um\x64\kernel32.Lib", r"bin\x64\rc.exe"):
            self.write(rf"{PROGRAMS_X86}\Windows Kits\8.1\{file}")
        self.write(rf"{KITS}\Include\10.0.10240.0\ucrt\stdlib.h")

    def cuda(self, version, root=None, lib=r"lib\x64"):
        root = root or rf"{PROGRAMS}\NVIDIA GPU Computing Toolkit\CUDA\v{version}"
        major = int(version.split(".")[0])
        archs = "'sm_50','sm_61'" if major < 11 else "'sm_75','sm_86'"
        self.program(
            rf"{root}\bin\nvcc.exe",
            out=f"Cuda compilation tools, release {version}, V{version}.89\r\n",
            help=f"\r\n--gpu-code <code>\r\n Allowed values for this option: {archs}.\r\n",
        )
        oldest, newest = MSVC_BOUNDS[version]
        self.write(
            rf"{root}\include\host_config.h" if major < 9 else rf"{root}\include\crt\host_config.h",
            f"#if _MSC_VER < {oldest} || _MSC_VER >= {newest + 1}\r\n#error -- unsupported version\r\n#endif\r\n",
        )
        for header in ("cuda_runtime.h", "cublas_v2.h", "cusolverDn.h", "cusparse.h"):
            self.write(rf"{root}\include\{header}")
        self.write(rf"{root}\{lib}\cudart.lib")
        self.write(rf"{root}\bin\x64\cudart64_13.dll" if major >= 13 else rf"{root}\bin\cudart64_12.dll")
        return root

    def python(self, version="3.11.9", prefix=r"C:\Python", torch=None, cuda=None):
        facts = {
            "version": version,
            "include": rf"{prefix}\Include",
            "prefix": prefix,
            "site": rf"{prefix}\Lib\site-packages",
        }
        self.program(
            rf"{prefix}\python.exe", out="".join(f"{key}={value}\r\n" for key, value in facts.items())
        )
        self.write(rf"{prefix}\Include\Python.h")
        if torch:
            self.write(
                rf"{prefix}\Lib\site-packages\torch\version.py",
                f"__version__ = {torch!r}\r\ncuda = {cuda!r}\r\n",
            )
        self.env["WINEPATH"] = prefix
        return prefix

    def gpus(self, architectures, driver_cuda):
        shutil.copy(self.folder / "nvml.dll", self.write(rf"{PROGRAMS}\NVIDIA Corporation\NVSMI\nvml.dll"))
        self.env |= {"STAND_IN_GPUS": architectures, "STAND_IN_CUDA": driver_cuda}

    def usual(self, **studio):
        """Visual Studio 2022 with two toolsets, an SDK and CUDA 11.8. Returns Visual Studio's root."""
        self.sdk()
        self.cuda("11.8")
        return self.studio("17.14", "14.44.35207", "14.38.33130", **studio)
