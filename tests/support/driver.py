"""Runs the built gpubuild as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GPUBUILD", ROOT / "build/release/gpubuild"))
DEV_HOME = Path(os.environ.get("GPUBUILD_DEV_HOME") or "/nonexistent")
MINGW_PREFIX = f"{DEV_HOME}/mingw/bin/x86_64-w64-mingw32-"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


class Gpubuild:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(folder / "home"), "LC_ALL": "C.UTF-8"}

    def shell(self, *command, code=0, cwd=None, **variables):
        """Runs any program in the same environment and checks its exit code, unless `code` is None."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.folder,
            env=self.env | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=900,
        )
        assert code in (None, result.returncode), result.stdout + result.stderr
        return result

    def __call__(self, *arguments, **options):
        return self.shell(PROGRAM, *arguments, **options)

    def json(self, command, *arguments, **options):
        result = self(command, "--json", *arguments, **options)
        document = json.loads(result.stdout)
        assert document["schema"] == 1
        assert document["ok"] == (result.returncode == 0)
        return document


def ids(document, severity=None):
    return [f["id"] for f in document["findings"] if severity in (None, f["severity"])]
