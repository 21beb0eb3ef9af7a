# Run as `python -B -E -S -c`, so that no .pth file and nothing in the current folder is executed.
# Prints "key=value" lines. It must also run on Python 2.7.
import sys

sys.path = [entry for entry in sys.path if entry]

import os  # noqa: E402
import sysconfig  # noqa: E402

facts = [
    ("version", ".".join(map(str, sys.version_info[:3]))),
    ("executable", sys.executable),
    ("include", sysconfig.get_path("include")),
]
site_dirs = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(entry)]

home = os.path.dirname(os.path.dirname(sys.executable))
venv_file = os.path.join(home, "pyvenv.cfg")
facts.append(("input", venv_file))
in_venv = os.path.isfile(venv_file)
facts.append(("prefix", home if in_venv else sys.prefix))

if hasattr(sys, "base_prefix"):
    import site

    sees_base = True
    if in_venv:
        sys.prefix = sys.exec_prefix = home
        site_dirs += site.getsitepackages([home])
        with open(venv_file, "rb") as file:
            sees_base = b"include-system-site-packages=true" in file.read().lower().replace(b" ", b"")
    if sees_base:
        if not os.environ.get("PYTHONNOUSERSITE"):
            site_dirs.append(site.getusersitepackages())
        site_dirs += site.getsitepackages([sys.base_prefix])
else:
    site_dirs.append(sysconfig.get_path("purelib"))

for fact in facts + [("site", folder) for folder in site_dirs]:
    line = "=".join(fact) + "\n"
    os.write(1, line if isinstance(line, bytes) else line.encode("utf-8", "surrogateescape"))
