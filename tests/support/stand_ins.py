"""Machines laid out in a folder, for what real tools cannot be: hung, broken or absent."""

import subprocess

from driver import script, write


def nvcc_body(version):
    return f"""case $1 in
--version) echo 'Cuda compilation tools, release {version.rsplit(".", 1)[0]}, V{version}' ;;
--help) printf "\\n--gpu-code <code>\\n Allowed values for this option: 'sm_75','sm_86','sm_90'.\\n" ;;
esac"""


def toolkit(root, version, max_gcc=13):
    script(root / "bin/nvcc", nvcc_body(version))
    write(root / "bin/nvcc.profile", "TOP = $(_HERE_)/..\n")
    write(root / "include/cuda_runtime.h", "")
    write(
        root / "include/crt/host_config.h",
        f"#if __GNUC__ > {max_gcc}\n#error unsupported GNU version\n#endif\n",
    )
    write(root / "lib64/libcudart_static.a", "")
    return root


def isolate(gpubuild):
    """Hides this machine's standard locations. Returns the folder that stands for "/"."""
    root = gpubuild.folder / "system"
    (root / "usr/bin").mkdir(parents=True)
    for name in ("gcc", "g++"):
        (root / "usr/bin" / name).symlink_to(f"/usr/bin/{name}")
    gpubuild.env |= {"GPUBUILD_SYSTEM_ROOT": str(root), "PATH": str(root / "usr/bin")}
    return root


def python_with_torch(folder, cuda):
    """A real virtual environment, in which PyTorch is only the file that names its CUDA. Returns site-packages."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/python*/site-packages")
    write(site / "torch/__init__.py", "")
    write(site / "torch/version.py", f"__version__ = '2.10.0'\ncuda = '{cuda}'\n")
    return site
