#!/usr/bin/env bash
# Runs clang-tidy on one file, unless it has passed with the same text, headers and checks.
set -euo pipefail
file=$1

options=(-p build/release)
defines=()
if [[ $file == *_win32*.cpp ]]; then
  options=(-p build/mingw --extra-arg=--target=x86_64-w64-mingw32)
  defines=(-D_WIN32)
fi

inputs=(.clang-tidy cmake/options.cmake)
# The kernel suite is not part of the build. clang's CUDA mode reads it, with the toolkit in PyTorch's wheels.
if [[ $file == src/smoke/kernels/* ]]; then
  wheels=$(echo "$GPUBUILD_DEV_HOME"/torch/lib/python3*/site-packages/nvidia)
  defines=(-xc++ -Isrc/smoke/kernels/suite)
  options=(-- -xcuda --cuda-host-only --cuda-path="$wheels/cu13" -nocudalib -DSMOKE_GROUP=group
    -Isrc/smoke/kernels/suite -isystem "$wheels/cu13/include/cccl" -isystem "$wheels/cudnn/include")
  [[ $file == */voxel/* ]] || options+=(-std=c++11)
  inputs+=(src/smoke/kernels/.clang-tidy)
fi
for word in $(g++ -MM -MG -nostdinc -Isrc -Itests "${defines[@]}" "$file"); do
  [[ ! -f $word ]] || inputs+=("$word")
done
passed=$GPUBUILD_DEV_HOME/tidy/$(sha256sum "${inputs[@]}" | sha256sum | cut -c1-40)
[[ ! -e $passed ]] || exit 0

clang-tidy-22 --quiet "$file" "${options[@]}"
mkdir -p "${passed%/*}"
touch "$passed"
