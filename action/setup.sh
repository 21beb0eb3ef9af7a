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

# Into a folder of its own: the job's Python stays as it is.
prefix=$RUNNER_TEMP/gpubuild

install() {
  "$python" -m pip install --quiet --no-deps --target "$prefix" -- "$1"
}

# Only the release of the very commit that the workflow names, by its tag or its hash.
install_release() {
  local version commit wheel=manylinux_2_28_x86_64 repository=${GITHUB_SERVER_URL:-}/$ACTION_REPOSITORY
  [[ -n $ACTION_REPOSITORY && -n $ACTION_REF ]] || return 1
  version=$(sed -n 's/^project(gpubuild VERSION \([0-9.]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
  if [[ $ACTION_REF != "v$version" ]]; then
    commit=$(GIT_TERMINAL_PROMPT=0 git ls-remote "$repository" "refs/tags/v$version" "refs/tags/v$version^{}" | tail -n 1)
    [[ ${commit%%[[:space:]]*} == "$ACTION_REF" ]] || return 1
  fi
  [[ $RUNNER_OS != Windows ]] || wheel=win_amd64
  install "$repository/releases/download/v$version/gpubuild-$version-py3-none-$wheel.whl"
}

# pip fetches CMake. The subshell keeps the compiler from the job's own builds.
install_from_source() (
  echo "There is no release of this commit for this machine, so gpubuild is compiled; that takes minutes."
  if [[ $RUNNER_OS == Linux ]]; then
    # shellcheck source=scripts/prerequisites.sh
    source "$GITHUB_ACTION_PATH/scripts/prerequisites.sh"
    unset CC CXX
    at_least "$(c++ -dumpfullversion 2>/dev/null)" 13 || need_compiler
  fi
  install "$GITHUB_ACTION_PATH"
)

if ! program=$(command -v gpubuild); then
  python=$(command -v python || command -v python3) || refuse "Installing gpubuild needs Python."
  if [[ -n $INPUT_PACKAGE ]]; then
    install "$INPUT_PACKAGE"
  else
    install_release || install_from_source
  fi
  echo "$prefix/bin" >>"$GITHUB_PATH"
  program=$prefix/bin/gpubuild
fi
exec "$program" "${arguments[@]}"
