# Python imports this at start-up during `gpubuild build`. It puts the launcher in front of the compilers that
# setuptools and PyTorch start, and lets them run side by side. It must also run on Python 3.6.
import contextlib
import copy
import importlib
import importlib.util
import os
import re
import sys
import threading
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable, Iterator, List, Optional, Tuple  # noqa: UP035

LAUNCHER = [os.environ["GPUBUILD_PROGRAM"], "--launch"]
# The same in a Ninja file, where it stands for nothing once the build is over.
NINJA_LAUNCHER = '$${GPUBUILD_PROGRAM:+"$$GPUBUILD_PROGRAM" --launch} '
SLOTS = os.environ["GPUBUILD_LAUNCH_SLOTS"]
STOCK_PACKAGES = ("distutils", "setuptools", "Cython", "torch")

# Extensions are built in threads, of which one runs at a time: setuptools and PyTorch share state.
turn = threading.Lock()
this_thread = threading.local()


@contextlib.contextmanager
def compilers_running() -> Iterator[None]:
    """Lets the next extension start its compilers. This one goes on once those before it are linked."""
    if not hasattr(this_thread, "earlier"):
        yield
        return
    turn.release()
    try:
        yield
        for thread in this_thread.earlier:
            thread.join()
    finally:
        turn.acquire()


def run_threads(tasks: "List[Callable[[], object]]", limit: int, in_turns: bool = False) -> None:  # noqa: UP006
    room = threading.Semaphore(limit)
    errors = []
    threads = []  # type: List[threading.Thread]

    def run(task: Callable[[], object], earlier: "List[threading.Thread]") -> None:  # noqa: UP006
        try:
            if in_turns:
                this_thread.earlier = earlier
            task()
        except BaseException as error:
            errors.append(error)
        finally:
            room.release()
            if in_turns:
                turn.release()

    for task in tasks:
        room.acquire()
        if errors:
            break
        if in_turns:
            turn.acquire()
        threads.append(threading.Thread(target=run, args=(task, threads[:])))
        threads[-1].start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]


def expected_cost(source: str) -> Tuple[bool, int]:
    try:
        with open(source, "rb") as file:
            text = file.read()
    except OSError:
        return False, 0
    return b"PYBIND11_MODULE" in text or b"TORCH_LIBRARY" in text, len(text) * (
        4 if source.endswith(".cu") else 1
    )


def rewrite_ninja_file(path: str) -> bool:
    with open(path, "rb") as file:
        lines = os.fsdecode(file.read()).split("\n")
    if "rule link" in lines:
        return False  # torch.utils.cpp_extension.load, which a later import runs again
    sources = {}
    for index, line in enumerate(lines):
        name, _, value = line.partition(" = ")
        if name in ("cxx", "nvcc") and not value.startswith(NINJA_LAUNCHER):
            lines[index] = name + " = " + NINJA_LAUNCHER + value
        edge = re.match(r"build .*?: (?:cuda_)?compile (.*)", line)
        if edge:
            sources[index] = edge.group(1).replace("$ ", " ")
    longest_first = [lines[i] for i in sorted(sources, key=lambda i: expected_cost(sources[i]), reverse=True)]
    for index, line in zip(sorted(sources), longest_first):  # noqa: B905
        lines[index] = line
    with open(path, "wb") as file:
        file.write(os.fsencode("\n".join(lines)))
    return True


def hook_torch(module: Any) -> None:
    run_ninja = module._run_ninja_build

    def run_ninja_with_launcher(build_directory: str, *args: Any, **kwargs: Any) -> None:
        if rewrite_ninja_file(os.path.join(build_directory, "build.ninja")):
            os.environ["MAX_JOBS"] = SLOTS
        with compilers_running():
            run_ninja(build_directory, *args, **kwargs)

    module._run_ninja_build = run_ninja_with_launcher


def compile_side_by_side(compiler: Any) -> None:
    """For a build without Ninja: holds back the compilers' commands, and then runs them together."""
    compile_in_turn = compiler.compile
    method = "call" if hasattr(compiler, "call") else "spawn"
    run_command = getattr(compiler, method)

    def compile_together(*args: Any, **kwargs: Any) -> Any:
        held = []

        def hold(command: Any, **options: Any) -> None:
            if "-c" in command and "-o" in command:
                cost = (
                    max(expected_cost(word) for word in command if re.search(r"\.c[a-z]*$", word))
                    if any(re.search(r"\.c[a-z]*$", word) for word in command)
                    else (False, 0)
                )
                held.append((cost, lambda: run_command(LAUNCHER + list(command), **options)))
            else:
                run_command(command, **options)

        setattr(compiler, method, hold)
        try:
            objects = compile_in_turn(*args, **kwargs)
        finally:
            setattr(compiler, method, run_command)
        if held:
            with compilers_running():
                run_threads(
                    [task for _, task in sorted(held, key=lambda job: job[0], reverse=True)], int(SLOTS)
                )
        return objects

    compiler.compile = compile_together


def drop_default_debug_information(command: Any) -> None:
    asked = " ".join(os.environ.get(name, "") for name in ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS"))
    if not command.debug and "-g" not in asked.split():
        for name in ("compiler_so", "compiler_so_cxx"):
            if getattr(command.compiler, name, None):
                setattr(
                    command.compiler, name, [word for word in getattr(command.compiler, name) if word != "-g"]
                )


def hook_build_ext(module: Any) -> None:
    build_in_turn = module.build_ext._build_extensions_serial

    def build_together(self: Any) -> None:
        drop_default_debug_information(self)
        compile_side_by_side(self.compiler)
        owners = [kind.__module__ for kind in type(self).__mro__ if "build_extension" in vars(kind)]
        if len(self.extensions) < 2 or not all(owner.split(".")[0] in STOCK_PACKAGES for owner in owners):
            build_in_turn(self)
            return
        tasks = []
        for extension in self.extensions:
            one = copy.copy(self)
            one.extensions = [extension]
            one.build_temp = os.path.join(self.build_temp, extension.name)
            tasks.append(lambda one=one: build_in_turn(one))
        run_threads(tasks, int(SLOTS), in_turns=True)

    module.build_ext._build_extensions_serial = build_together


HOOKS = {
    "torch.utils.cpp_extension": hook_torch,
    "distutils.command.build_ext": hook_build_ext,
    "setuptools._distutils.command.build_ext": hook_build_ext,
}


class HookOnImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        spec = importlib.util.find_spec(name)
        HOOKS[name] = hook
        loader = getattr(spec, "loader", None)  # type: Any
        if loader is not None:
            execute = loader.exec_module

            def execute_and_hook(module: ModuleType) -> None:
                execute(module)
                with contextlib.suppress(AttributeError):  # a release that is built another way
                    hook(module)

            loader.exec_module = execute_and_hook
        return spec


sys.meta_path.insert(0, HookOnImport())

# The environment may have a sitecustomize of its own.
sys.path.remove(os.path.dirname(__file__))
this_module = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = this_module
