#!/usr/bin/env bash
# Builds the release for "linux" or "windows" into build/dist: an archive and a wheel. Run it as ./dev package.
set -euo pipefail
system=$1
tools=$GPUBUILD_DEV_HOME/tools/bin
folder=build/package-$system
glibc_floor=2.28

if [[ $system == linux ]]; then
  toolchain=$GPUBUILD_DEV_HOME/release
  options=("-DCMAKE_CXX_COMPILER=$toolchain/bin/x86_64-conda-linux-gnu-g++" "-DCMAKE_INCLUDE_PATH=$toolchain/include")
  tag=manylinux_${glibc_floor/./_}_x86_64
else
  # The flags of the mingw preset, which is what the Wine tests run.
  options=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix
    "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG" -DGPUBUILD_WERROR=ON)
  tag=win_amd64
fi

cmake -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release "${options[@]}"
cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

if [[ $system == linux ]]; then
  newest=$(objdump -T "$folder/gpubuild" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -n 1)
  echo "The executable needs glibc $newest"
  if [[ $(printf '%s\n' "$newest" "$glibc_floor" | sort -V | tail -n 1) != "$glibc_floor" ]]; then
    echo "That is above the floor, $glibc_floor" >&2
    exit 1
  fi
  if readelf -d "$folder/gpubuild" | grep -E 'RPATH|RUNPATH'; then
    echo "The executable would look for libraries in a folder of this machine" >&2
    exit 1
  fi
fi

cpack --config "$folder/CPackConfig.cmake" -B build/dist
rm -r build/dist/_CPack_Packages
# ccache supplies the same objects again.
"$tools/python" -m pip wheel --quiet --no-deps --wheel-dir build/dist "${options[@]/#-D/--config-settings=cmake.define.}" \
  --config-settings "build-dir=build/wheel-$system" --config-settings "wheel.tags=py3-none-$tag" .
