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
for word in $(g++ -MM -MG -nostdinc -Isrc -Itests "${defines[@]}" "$file"); do
  [[ ! -f $word ]] || inputs+=("$word")
done
passed=$GPUBUILD_DEV_HOME/tidy/$(sha256sum "${inputs[@]}" | sha256sum | cut -c1-40)
[[ ! -e $passed ]] || exit 0

clang-tidy-22 --quiet "${options[@]}" "$file"
mkdir -p "${passed%/*}"
touch "$passed"
