#!/usr/bin/env python3
"""Prints docs/findings.md from the causes built into the gpubuild that is named."""

import json
import subprocess
import sys

from rules_page import prose

HEAD = """\
# Findings

Every id that gpubuild reports, those of the [rules](rules.md) included. One cause has one id, whether `doctor`
foresees it, `patch` repairs it or [`explain`](explain.md) reads it from a log. `gpubuild explain ID` prints an entry, and
`./dev docs` generates this page from `profiles/causes/`."""

TITLES = {"machine": "The machine is at fault", "source": "The source is at fault", None: "Others"}


def main() -> None:
    listing = subprocess.check_output([sys.argv[1], "explain", "--list", "--json"])
    print(HEAD)
    for fault, title in TITLES.items():
        print(f"\n## {title}\n\n| Id | What is wrong | Fix |\n|---|---|---|")
        for entry in json.loads(listing)["findings"]:
            if entry["fault"] == fault:
                wrong = entry["message"].removesuffix(f" (the {fault} is at fault)")
                fix = " ".join(entry["fix"].splitlines())
                print(f"| `{entry['id']}` | {prose(wrong)} | {prose(fix)} |")


if __name__ == "__main__":
    main()
