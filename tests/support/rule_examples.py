"""The examples in patches/*.rule, as the built program lists them."""

import json
import subprocess
from dataclasses import dataclass

from driver import PROGRAM


@dataclass
class Example:
    rule: str
    title: str
    settings: dict
    before: dict
    after: dict

    @property
    def os(self):
        return self.settings.get("target", "linux")

    @property
    def flags(self):
        cuda, torch = self.settings.get("cuda", "13.0"), self.settings.get("torch", "2.11")
        return ["--target", self.os, "--cuda", cuda, "--torch", torch]

    def __str__(self):
        return f"{self.rule}: {self.title}"


def load_rules():
    listing = subprocess.run([PROGRAM, "patch", "--list", "--json"], capture_output=True, check=True)
    return json.loads(listing.stdout)["rules"]


def load_examples():
    return [
        Example(
            rule["id"],
            example["title"],
            ({"target": "windows"} if "windows" in rule["when"] else {}) | example["settings"],
            {file["name"]: file["before"] for file in example["files"]},
            {file["name"]: file["after"] for file in example["files"]},
        )
        for rule in load_rules()
        for example in rule["examples"]
    ]


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_tree(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_bytes() for path in paths if not path.parts[0].startswith(".g")}
