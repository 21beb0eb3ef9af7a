# shellcheck shell=bash
# What ./dev installs. Debian's packages go to the system; everything else goes under $dev_home.

export GPUBUILD_DEV_HOME=${GPUBUILD_DEV_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/gpubuild-dev}
dev_home=$GPUBUILD_DEV_HOME

need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2

need_build_tools() {
  # Debian 12's default Boost, 1.74, cannot use std::filesystem in Boost.Process.
  local boost=libboost-dev
  [[ $(cat /etc/debian_version 2>/dev/null) != 12* ]] || boost=libboost1.81-dev
  need_packages g++ cmake ninja-build ccache git libcli11-dev nlohmann-json3-dev libspdlog-dev libfmt-dev \
    libxxhash-dev libgtest-dev libgmock-dev "$boost"
}

# need_venv NAME REQUIREMENT...
need_venv() {
  local folder=$dev_home/$1
  shift
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  need_packages python3-venv python3-dev
  echo "Installing $* into $folder"
  /usr/bin/python3 -m venv "$folder"
  "$folder/bin/python" -m pip install --quiet "$@"
  echo "$*" >"$folder/.installed"
} >&2

# need_conda NAME PACKAGE...; without micromamba, the tests that need NAME are skipped.
need_conda() {
  local folder=$dev_home/$1
  shift
  command -v micromamba >/dev/null || return 0
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  echo "Installing $* into $folder"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
  echo "$*" >"$folder/.installed"
} >&2

need_python_tools() {
  need_venv tools pytest==9.2.0 pytest-xdist ruff==0.17.8 mypy==2.5.0 scikit-build-core==1.2.1 jsonschema pyyaml
}

# A compiler for glibc 2.28, and the libraries at the releases that third_party/pinned.cmake names.
need_release_toolchain() {
  command -v micromamba >/dev/null || { echo "A Linux release needs micromamba on PATH." >&2 && exit 2; }
  need_conda release gxx_impl_linux-64=13.4.0 sysroot_linux-64=2.28 cli11=2.7.2 nlohmann_json=3.12.0 \
    spdlog=1.15.3 fmt=11.2.0 xxhash=0.8.3 libboost-headers=1.86.0
}

# The toolkits, compilers and shells that the end-to-end tests compile and run with: about 10 GB.
need_real_toolchains() {
  need_packages fish zsh groff-base make strace clang-14 clang-22
  need_venv torch torch==2.11.0 'cuda-toolkit[nvcc,cccl,crt,nvvm]' numpy setuptools ninja
  need_conda cuda-12.4 cuda-nvcc-impl=12.4.131
  need_conda gcc-16 gxx_impl_linux-64=16.2.0
  need_conda cuda-oldest cuda-nvcc-impl=12.0.76
  need_venv cuda-newest nvidia-cuda-nvcc==13.5.37 nvidia-cuda-crt==13.5.79 nvidia-nvvm==13.5.79 \
    nvidia-cuda-runtime==13.5.76 nvidia-cuda-cccl==13.3.5.0.6
  need_conda cuobjdump cuda-cuobjdump=13.0 cuda-nvdisasm=13.0
  need_packages ocl-icd-libopencl1
  need_conda pocl pocl-cpu-minimal=7.1
}

# Wine, and the real programs that the Windows tests run: Windows' CPython, NVIDIA's nvcc.exe and PowerShell.
need_wine() {
  need_packages wine wine64
  need_conda powershell powershell=7
  CONDA_OVERRIDE_WIN=10 need_conda windows-python --platform win-64 python=3.12 setuptools
  need_python_tools
  local folder=$dev_home/windows-cuda
  local wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-cuda-runtime==13.0.96)
  [[ $(cat "$folder/.installed" 2>/dev/null) != "${wheels[*]}" ]] || return 0
  echo "Installing ${wheels[*]} for Windows into $folder"
  "$dev_home/tools/bin/python" -m pip install --quiet --upgrade --no-deps --platform win_amd64 --only-binary :all: \
    --target "$folder" "${wheels[@]}"
  echo "${wheels[*]}" >"$folder/.installed"
} >&2
