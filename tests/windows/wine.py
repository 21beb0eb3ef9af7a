"""A private Wine prefix, and gpubuild.exe run in it."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from driver import MINGW_PREFIX, ROOT

BUILD = ROOT / "build/mingw"
MINGW = MINGW_PREFIX + "gcc"
PROGRAM = r"C:\gpubuild\gpubuild.exe"


class Wine:
    def __init__(self, folder):
        self.folder = folder
        self.drive = folder / "prefix/drive_c"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d",
        }

    def path(self, windows_path):
        """The Linux name of a path on C:."""
        return self.drive / windows_path[3:].replace("\\", "/")

    def write(self, windows_path, content=""):
        path = self.path(windows_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_batch(self, windows_path, lines):
        self.write(windows_path, "\r\n".join([*lines, ""]).encode("cp437"))
        return windows_path

    def run(self, *command, code=0, cwd="C:\\work", env=None):
        """Runs a Windows program. WINEPATH goes before Wine's own PATH. The output stays bytes."""
        result = subprocess.run(
            ["wine", *map(str, command)],
            cwd=self.path(cwd),
            env=self.env | (env or {}),
            input=b"",
            capture_output=True,
            timeout=300,
        )
        assert code in (None, result.returncode), (result.stdout + result.stderr).decode(errors="replace")
        return result

    def gpubuild(self, *arguments, **options):
        return self.run(PROGRAM, *arguments, **options)

    def json(self, command, *arguments, **options):
        return json.loads(self.gpubuild(command, "--json", *arguments, **options).stdout)

    def cmd(self, *lines, **options):
        """Runs the lines as a batch file, and returns the variables that they leave, with upper-case names."""
        script = self.write_batch(
            r"C:\work\session.bat", ["@echo off", *lines, "set STATUS=%ERRORLEVEL%", "echo ----", "set"]
        )
        output = self.run("cmd", "/u", "/c", script, **options).stdout
        dump = output.split("----\r\n".encode("utf-16-le"))[-1].decode("utf-16-le")
        return {name.upper(): value for name, _, value in (line.partition("=") for line in dump.splitlines())}


@contextmanager
def started(folder):
    wine = Wine(folder)

    def quietly(*command):
        null = subprocess.DEVNULL
        subprocess.run(command, env=wine.env, stdin=null, stdout=null, stderr=null, timeout=300, check=False)

    try:
        quietly("wineboot", "-i")
        quietly("wine", "winecfg", "-v", "win10")
        quietly("wineserver", "-k")
        quietly("wineserver", "-w")
        # Wine's services start with the first client and would hold its pipes open.
        quietly("wineserver", "-p")
        quietly("wineboot")
        (wine.drive / "gpubuild").mkdir()
        shutil.copy(BUILD / "gpubuild.exe", wine.path(PROGRAM))
        here = Path(__file__).parent
        for arguments in (
            ["-municode", here / "stand_in.c", "-o", folder / "stand_in.exe"],
            ["-shared", ROOT / "tests/support/nvml_stand_in.c", "-o", folder / "nvml.dll"],
        ):
            subprocess.run([MINGW, "-O1", "-s", *arguments], check=True)
        yield wine
    finally:
        quietly("wineserver", "-k")
        quietly("wineserver", "-w")
        shutil.rmtree(folder / "prefix", ignore_errors=True)
