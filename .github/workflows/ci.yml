name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Test with GCC 16 and CMake 4.4, which ./dev installs, and compile with GCC 13
        run: .ci/run
      - run: build/release/gpubuild doctor -v --python "$HOME/.cache/gpubuild-dev/torch"

  windows:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "cmake>=4.4" "cuda-toolkit[nvcc,crt,nvvm,cccl,cudart]==13.0.*"
      - name: Build and test with MSVC
        run: |
          set "VCPKG_ROOT=%VCPKG_INSTALLATION_ROOT%"
          cmake --workflow msvc
      - run: build\msvc\gpubuild.exe detect
      - name: Prove the toolchain with the real vcvarsall.bat and cl.exe
        run: build\msvc\gpubuild.exe doctor -v --arch 8.6
      - name: Run the script for cmd twice
        run: build\msvc\gpubuild.exe env --output cuda.bat && call cuda.bat && call cuda.bat && where cl nvcc
      - name: Load the settings in Windows PowerShell
        shell: powershell
        run: |
          build\msvc\gpubuild.exe env | Out-String | Invoke-Expression
          if ($env:DISTUTILS_USE_SDK -ne '1') { exit 1 }
