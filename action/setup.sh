#!/usr/bin/env bash
# The one step of action.yml: installs gpubuild if need be, and turns the inputs into `gpubuild setup`.
set -euo pipefail

refuse() {
  echo "::error title=gpubuild::$1"
  exit 2
}

arguments=(setup)

pin() {
  [[ -z $2 ]] || arguments+=("$1=$2")
}

# switch INPUT VALUE WHEN FLAG
switch() {
  local value=${2,,}
  [[ $value == true || $value == false ]] || refuse "The input $1 must be true or false."
  [[ $value != "$3" ]] || arguments+=("$4")
}

case ${INPUT_ARCH,,} in
  "" | x64 | amd64 | win64 | x86_64 | x86-64) ;;
  *) refuse "The input arch names the processor and must be x64. GPU architectures go in cuda-arch." ;;
esac
case $INPUT_PROJECT in
  "") ;;
  -*) arguments+=("./$INPUT_PROJECT") ;;
  *) arguments+=("$INPUT_PROJECT") ;;
esac
pin --cuda "$INPUT_CUDA"
pin --arch "$INPUT_CUDA_ARCH"
pin --host-compiler "$INPUT_HOST_COMPILER"
pin --python "$INPUT_PYTHON"
pin --profile "$INPUT_PROFILE"
if [[ $RUNNER_OS == Windows ]]; then
  pin --msvc "$INPUT_TOOLSET"
  pin --sdk "$INPUT_SDK"
fi
switch patch "$INPUT_PATCH" false --no-patch
switch smoke "$INPUT_SMOKE" false --no-smoke
switch require-gpu "$INPUT_REQUIRE_GPU" true --require-gpu

if ! program=$(command -v gpubuild); then
  # Into a folder of its own: the job's Python stays as it is.
  folder=$RUNNER_TEMP/gpubuild
  python=$(command -v python || command -v python3) || refuse "Installing gpubuild needs Python."
  "$python" -m pip install --quiet --no-deps --target "$folder" -- "${INPUT_PACKAGE:-$GITHUB_ACTION_PATH}"
  echo "$folder/bin" >>"$GITHUB_PATH"
  program=$folder/bin/gpubuild
fi
exec "$program" "${arguments[@]}"
