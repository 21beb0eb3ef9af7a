#!/usr/bin/env python3
"""Prints docs/rules.md from the rules built into the gpubuild that is named."""

import difflib
import json
import subprocess
import sys
from typing import Any

HEAD = """\
# Rules

What `gpubuild patch` repairs and reports. [Patching](patching.md) describes the command, and
[Writing rules](writing-rules.md) the format. `./dev docs` generates this page from `patches/`, and every
example on it is a test. Examples are for CUDA 13.0 and PyTorch 2.11 unless they say otherwise.

| Rule | Target | What it does |
|---|---|---|"""

LABELS = {"target": "For {}.", "cuda": "For CUDA {}.", "torch": "For PyTorch {}.", "reports": "Reported: {}."}


def prose(text: str) -> str:
    """Keeps Markdown from reading C++ as markup."""
    parts = text.split("`")
    for mark in "\\*_<|$":
        parts[::2] = [part.replace(mark, "\\" + mark) for part in parts[::2]]
    return "`".join(parts)


def listing(file: dict[str, str]) -> str:
    before, after = file["before"].splitlines(), file["after"].splitlines()
    if before == after:
        return f"`{file['name']}` (unchanged)\n\n```\n{file['before']}```"
    lines = list(difflib.unified_diff(before, after, n=len(before), lineterm=""))[3:]
    return "\n".join([f"`{file['name']}`\n", "```diff", *(line.rstrip() for line in lines), "```"])


def section(rule: dict[str, Any]) -> str:
    parts = [f"## {rule['id']}", prose(rule["reason"])]
    for example in rule["examples"]:
        notes = [LABELS[key].format(value) for key, value in example["settings"].items() if key in LABELS]
        parts += [" ".join([f"**{prose(example['title'])}.**", *notes]), *map(listing, example["files"])]
    return "\n\n".join(parts)


def main() -> None:
    rules = json.loads(subprocess.check_output([sys.argv[1], "patch", "--list", "--json"]))["rules"]
    print(HEAD)
    for rule in rules:
        when = rule["when"] + (", opt-in" if rule["opt_in"] else "")
        print(f"| [{rule['id']}](#{rule['id']}) | {prose(when)} | {prose(rule['summary'])} |")
    for rule in rules:
        print(f"\n{section(rule)}")


if __name__ == "__main__":
    main()
