#!/usr/bin/env bash
# Runs clang-tidy on one translation unit, unless it has passed with the same text, headers and checks.
set -euo pipefail
file=$1

# Left to itself, clang takes the system's C++ library, which may be too old.
options=(-p build/release "--extra-arg=--gcc-install-dir=$(dirname "$(c++ -print-libgcc-file-name)")")
defines=()
if [[ $file == *win32* || $file == build/mingw/* ]]; then
  options=(-p build/mingw --extra-arg=--target=x86_64-w64-mingw32 --extra-arg=-nostdlibinc)
  for folder in $("$GPUBUILD_DEV_HOME/mingw/bin/x86_64-w64-mingw32-g++" -xc++ -E -v /dev/null 2>&1 |
    grep -E '^ /[^ ]*(/c\+\+[^ ]*|/usr/include)$'); do
    options+=("--extra-arg=-isystem$folder")
  done
  defines=(-D_WIN32)
fi

inputs=(.clang-tidy CMakeLists.txt cmake/options.cmake scripts/tidy.sh)
# The kernel suite is not part of the build. clang's CUDA mode reads it, with the toolkit in PyTorch's wheels.
if [[ $file == src/smoke/kernels/* ]]; then
  wheels=$(echo "$GPUBUILD_DEV_HOME"/torch/lib/python3*/site-packages/nvidia)
  defines=(-xc++ -Isrc/smoke/kernels/suite)
  options=(-- -xcuda --cuda-host-only --cuda-path="$wheels/cu13" -nocudalib -DSMOKE_GROUP=group
    -Isrc/smoke/kernels/suite -isystem "$wheels/cu13/include/cccl" -isystem "$wheels/cudnn/include")
  [[ $file == */voxel/* ]] || options+=(-std=c++11)
  inputs+=(src/smoke/kernels/.clang-tidy)
fi
for word in $(g++ -MM -MG -nostdinc -Isrc -Itests -Ibuild/release/generated "${defines[@]}" "$file"); do
  [[ ! -f $word ]] || inputs+=("$word")
done
passed=$GPUBUILD_DEV_HOME/tidy/$(sha256sum "${inputs[@]}" | sha256sum | cut -c1-40)
[[ ! -e $passed ]] || exit 0

clang-tidy-22 --quiet "$file" "${options[@]}"
mkdir -p "${passed%/*}"
touch "$passed"
