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

# at_least VERSION FLOOR
at_least() {
  [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]
}

conda_tool() {
  command -v micromamba || command -v mamba || command -v conda
}

# Where conda's GCC 16 cannot be had: the distribution's newest, if its default is too old.
need_packaged_compiler() {
  ! at_least "$(g++ -dumpfullversion 2>/dev/null)" 13 || return 0
  local series
  for series in 16 15 14 13; do
    if apt-cache show "g++-$series" &>/dev/null; then
      need_packages "g++-$series"
      export CXX=${CXX:-g++-$series}
      return 0
    fi
  done
}

# Puts GCC 16 first on PATH, unless it is there. If no compiler fits, configuring says what to install.
need_compiler() {
  ! at_least "$(g++ -dumpfullversion 2>/dev/null)" 16 || return 0
  if [[ $(uname -m) != x86_64 ]] || ! conda_tool >/dev/null; then
    need_packaged_compiler
    return 0
  fi
  need_gcc_16
  local name folder=$dev_home/gcc-16/for-this-system triplet
  triplet=$(uname -m)-linux-gnu
  mkdir -p "$folder"
  # conda's compiler brings a C library of its own, which Debian's headers and libraries do not fit.
  for name in cc gcc c++ g++; do
    [[ ! -x $folder/$name ]] || continue
    printf '#!/bin/sh\nexec %q --sysroot=/ -idirafter %s -B%s "$@"\n' \
      "$dev_home/gcc-16/bin/x86_64-conda-linux-gnu-$name" "/usr/include/$triplet" "/usr/lib/$triplet" >"$folder/$name"
    chmod +x "$folder/$name"
  done
  PATH=$folder:$PATH
}

need_cmake() {
  ! at_least "$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }')" 4.4 || return 0
  need_venv cmake 'cmake>=4.4'
  PATH=$(echo "$dev_home"/cmake/lib/python3*/site-packages/cmake/data/bin):$PATH
}

need_build_tools() {
  # Debian 12's default Boost, 1.74, cannot use std::filesystem in Boost.Process.
  local boost=libboost-dev
  [[ $(cat /etc/debian_version 2>/dev/null) != 12* ]] || boost=libboost1.81-dev
  need_packages g++ ninja-build ccache git libcli11-dev nlohmann-json3-dev libspdlog-dev libfmt-dev \
    libtoml11-dev libxxhash-dev libgtest-dev libgmock-dev "$boost"
  need_compiler
  need_cmake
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

# need_conda NAME PACKAGE...; does nothing without a conda tool, and the end-to-end tests that need NAME are skipped.
need_conda() {
  local tool folder=$dev_home/$1
  shift
  tool=$(conda_tool) || return 0
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  echo "Installing $* into $folder"
  rm -rf "$folder"
  "$tool" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
  echo "$*" >"$folder/.installed"
} >&2

need_python_tools() {
  need_venv tools pytest==9.2.0 pytest-xdist ruff==0.17.8 mypy==2.5.0 scikit-build-core==1.2.1 jsonschema pyyaml wheel
}

# Also the compiler of the Linux release, hence its old C library.
need_gcc_16() {
  need_conda gcc-16 gxx_impl_linux-64=16.2.0 sysroot_linux-64=2.28
}

need_mingw() {
  need_conda mingw gxx_impl_win-64=15.2.0
}

# need_toolchain PRESET: the compiler and the pinned libraries, for the presets that do not use the system's.
need_toolchain() {
  conda_tool >/dev/null || { echo "The $1 build needs micromamba, mamba or conda on PATH." >&2 && exit 2; }
  case $1 in
    manylinux) need_gcc_16 ;;
    gcc-13) need_conda gcc-13 gxx_impl_linux-64=13.4.0 sysroot_linux-64=2.28 ;;
    mingw) need_mingw ;;
  esac
  local row rows package release
  mapfile -t rows < <(grep -v '^#' "${BASH_SOURCE[0]%/*}/../third_party/releases.txt")
  export GPUBUILD_PINNED_HEADERS=
  # A folder each: conda's spdlog demands an older fmt for a shared library that gpubuild does not use.
  for row in "${rows[@]}"; do
    read -r package release _ <<<"$row"
    need_conda "libraries/$package-$release" --no-deps "$package=$release"
    GPUBUILD_PINNED_HEADERS+="$dev_home/libraries/$package-$release/include;"
  done
}

# The toolkits, compilers and shells that the end-to-end tests compile and run with: about 10 GB.
need_real_toolchains() {
  need_packages cmake fish zsh groff-base make strace clang-14 clang-22
  need_venv torch torch==2.11.0 'cuda-toolkit[nvcc,cccl,crt,nvvm]' numpy setuptools ninja
  need_conda cuda-12.4 cuda-nvcc-impl=12.4.131
  need_gcc_16
  need_mingw
  need_conda actionlint actionlint=1.7.12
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
