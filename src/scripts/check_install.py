# Arguments: the project's folder, its .egg-info folder, then the top-level names of its modules.
# Prints why an editable install would replace or be hidden by something else, and exits 3; else exits 0.
from __future__ import annotations

import json
import sys
from importlib import metadata, util
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname


def is_from(distribution: metadata.Distribution, project: Path) -> bool:
    record = json.loads(distribution.read_text("direct_url.json") or "{}")
    source = (
        url2pathname(urlparse(record["url"]).path) if "url" in record else str(distribution.locate_file(""))
    )
    place = Path(source).resolve()
    return project in (place, place.parent if place.name == "src" else None)


def obstacle(project: Path, name: str, modules: list[str]) -> str:
    for distribution in metadata.distributions(name=name):
        if not is_from(distribution, project):
            return f"{name} {distribution.version} is already installed in {distribution.locate_file('')}"
    for module in modules:
        spec = util.find_spec(module)
        if spec and spec.has_location and spec.origin:
            origin = Path(spec.origin).resolve()
            if project not in origin.parents or "site-packages" in origin.parts:
                return f"{module} is already imported from {origin}"
    return ""


folder, egg_info, *top_names = sys.argv[1:]
found = obstacle(
    Path(folder).resolve(), metadata.PathDistribution(Path(egg_info)).metadata["Name"], top_names
)
print(found)
sys.exit(3 if found else 0)
