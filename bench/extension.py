"""Times `build` beside `setup.py build_ext --inplace`, on a small PyTorch extension.

usage: python bench/extension.py GPUBUILD, where `python` has a CUDA PyTorch and Ninja
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import measure, show

FILES = {
    "setup.py": """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="doubling", ext_modules=[CUDAExtension("doubling", ["bindings.cpp", "kernel.cu"])],
      cmdclass={"build_ext": BuildExtension})
""",
    "bindings.cpp": """#include <torch/extension.h>
torch::Tensor doubled(torch::Tensor x);
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("doubled", &doubled); }
""",
    "kernel.cu": """#include <torch/extension.h>
template <typename T> __global__ void twice(T* values) { values[blockIdx.x] *= 2; }
torch::Tensor doubled(torch::Tensor x) {
  torch::Tensor y = x.contiguous().clone();
  AT_DISPATCH_FLOATING_TYPES(y.scalar_type(), "twice", [&] { twice<<<y.numel(), 1>>>(y.data_ptr<scalar_t>()); });
  return y;
}
""",
}


def main(gpubuild: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project, cache = Path(folder, "project"), Path(folder, "cache")

        def check_out() -> None:
            shutil.rmtree(project, ignore_errors=True)
            project.mkdir()
            os.chdir(project)
            for name, text in FILES.items():
                Path(name).write_text(text)

        def start_afresh() -> None:
            shutil.rmtree(cache, ignore_errors=True)
            check_out()

        variables = {"GPUBUILD_CACHE_DIR": str(cache), "TORCH_CUDA_ARCH_LIST": "9.0"}
        own = [gpubuild, "run", "--", "python", "setup.py", "build_ext", "--inplace"]
        plain = show("setup.py build_ext --inplace", measure(own, 1, variables, check_out))
        show("build, empty cache", measure([gpubuild, "build"], 1, variables, start_afresh), plain)
        show("build, clean tree", measure([gpubuild, "build"], 3, variables, check_out), plain)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
