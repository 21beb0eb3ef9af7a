name: Set up a CUDA build with gpubuild
description: >-
  Chooses a CUDA toolkit and a host compiler that work together, exports their settings (vcvarsall's too)
  to the later steps, repairs old source, and builds a kernel suite as proof.

inputs:
  project:
    description: A project folder to choose for and repair.
  cuda:
    description: The CUDA version or root to use. It must be installed.
  cuda-arch:
    description: The GPU architectures to compile for, such as 8.6,9.0.
  host-compiler:
    description: The host compiler's version or path.
  toolset:
    description: The MSVC toolset, such as 14.38. Ignored on Linux.
  sdk:
    description: The Windows SDK, such as 10.0.22621.0. Ignored on Linux.
  arch:
    description: The processor to compile for. CUDA supports only x64.
    default: x64
  python:
    description: The Python whose PyTorch to match, or none.
  profile:
    description: A profile's name or file.
  patch:
    description: Whether to repair the project's source.
    default: "true"
  smoke:
    description: Whether to build the kernel suite, and run it if there is a GPU.
    default: "true"
  require-gpu:
    description: Whether having no GPU is a failure.
    default: "false"
  package:
    description: >-
      What pip installs if gpubuild is not on PATH, such as a wheel. By default, the release of this
      action's commit or, if there is none, its source, which takes minutes to compile.

runs:
  using: composite
  steps:
    # Inputs travel as variables, so that no input is ever read as shell code.
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/setup.sh"
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_CUDA: ${{ inputs.cuda }}
        INPUT_CUDA_ARCH: ${{ inputs.cuda-arch }}
        INPUT_HOST_COMPILER: ${{ inputs.host-compiler }}
        INPUT_TOOLSET: ${{ inputs.toolset }}
        INPUT_SDK: ${{ inputs.sdk }}
        INPUT_ARCH: ${{ inputs.arch }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_PATCH: ${{ inputs.patch }}
        INPUT_SMOKE: ${{ inputs.smoke }}
        INPUT_REQUIRE_GPU: ${{ inputs.require-gpu }}
        INPUT_PACKAGE: ${{ inputs.package }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
