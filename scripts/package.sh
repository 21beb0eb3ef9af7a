#!/usr/bin/env bash
# Packs what the preset "manylinux" or "mingw" built into build/dist: an archive and a wheel. Run it as ./dev package.
set -euo pipefail
preset=$1
folder=build/$preset
glibc_floor=2.28
tag=win_amd64

if [[ $preset == manylinux ]]; then
  tag=manylinux_${glibc_floor/./_}_x86_64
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
# The same preset at the same depth, so that ccache supplies the same objects again.
"$GPUBUILD_DEV_HOME/tools/bin/python" -m pip wheel --quiet --no-deps --wheel-dir build/dist \
  --config-settings "cmake.args=--preset=$preset" --config-settings cmake.define.GPUBUILD_TESTS=OFF \
  --config-settings "build-dir=build/wheel-$preset" --config-settings "wheel.tags=py3-none-$tag" .
