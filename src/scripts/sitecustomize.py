# Python imports this at start-up during `gpubuild build`. It puts the launcher in front of the compilers that
# setuptools and PyTorch start, and lets them run side by side. It must also run on Python 3.6.
import contextlib
import copy
import functools
import importlib
import importlib.util
import os
import sys
import threading
from typing import Any

LAUNCHER = [os.environ.get("GPUBUILD_PROGRAM"), "--launch"]
# The same in a Ninja file, where it stands for nothing once the build is over.
NINJA_LAUNCHER = '$${GPUBUILD_PROGRAM:+"$$GPUBUILD_PROGRAM" --launch} '
SLOTS = int(os.environ.get("GPUBUILD_LAUNCH_SLOTS", "1"))
STOCK_PACKAGES = ("distutils", "setuptools", "Cython", "torch")

# Extensions are built in threads, of which one runs at a time: setuptools and PyTorch share state.
turn = threading.Lock()
this_thread = threading.local()


def run_together(tasks: "list[Any]") -> None:
    """Starts them in order, each with the threads of those before it, and starts none after a failure."""
    room = threading.Semaphore(SLOTS)
    errors: list[BaseException] = []
    threads: list[threading.Thread] = []

    def run(task: Any, earlier: "list[threading.Thread]") -> None:
        try:
            task(earlier)
        except BaseException as error:
            errors.append(error)
        room.release()

    for task in tasks:
        room.acquire()
        if errors:
            break
        threads.append(threading.Thread(target=run, args=(task, threads[:])))
        threads[-1].start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]


def wait_for_compilers(run: Any) -> None:
    """Meanwhile the next extension starts its own. This one goes on once those before it are linked."""
    if not hasattr(this_thread, "earlier"):
        run()
        return
    turn.release()
    try:
        run()
        for thread in this_thread.earlier:
            thread.join()
    finally:
        turn.acquire()


def expected_cost(words: "list[str]") -> int:
    """Of the source file among them. Bindings take long whatever their size, and nvcc reads a file thrice."""
    cost = 0
    for word in words:
        if word.endswith((".c", ".cc", ".cpp", ".cxx", ".cu")) and os.path.isfile(word):
            with open(word, "rb") as file:
                text = file.read()
            binds = b"PYBIND11_MODULE" in text or b"TORCH_LIBRARY" in text
            cost += (len(text) + 5000 + 25000 * binds) * (3 if word.endswith(".cu") else 1)
    return cost


def rewrite_ninja_file(path: str) -> None:
    with open(path, "rb") as file:
        lines = os.fsdecode(file.read()).split("\n")
    if "rule link" in lines:
        return  # torch.utils.cpp_extension.load, which a later import runs again
    costs = {}
    for index, line in enumerate(lines):
        name, _, value = line.partition(" = ")
        if name in ("cxx", "nvcc"):
            lines[index] = name + " = " + NINJA_LAUNCHER + value
        if line.startswith("build ") and "compile " in line:
            costs[index] = expected_cost([line.partition("compile ")[2].replace("$ ", " ")])
    longest_first = [lines[index] for index in sorted(costs, key=costs.__getitem__, reverse=True)]
    for index in costs:
        lines[index] = longest_first.pop(0)
    with open(path, "wb") as file:
        file.write(os.fsencode("\n".join(lines)))
    os.environ["MAX_JOBS"] = str(SLOTS)


def hook_torch(module: Any) -> None:
    run_ninja = module._run_ninja_build

    def run_ninja_with_launcher(build_directory: str, *args: Any, **kwargs: Any) -> None:
        rewrite_ninja_file(os.path.join(build_directory, "build.ninja"))
        wait_for_compilers(lambda: run_ninja(build_directory, *args, **kwargs))

    module._run_ninja_build = run_ninja_with_launcher


def is_called_by_stock_code() -> bool:
    """Whether only setuptools and PyTorch stand between compile_together and here."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_code.co_name != "compile_together":
        if not frame.f_globals.get("__name__", "").startswith(STOCK_PACKAGES):
            return False
        frame = frame.f_back
    return frame is not None


def compile_side_by_side(compiler: Any) -> None:
    """For a build without Ninja: holds back the compilers' commands, and then runs them together."""
    compile_in_turn = compiler.compile
    method = "call" if hasattr(compiler, "call") else "spawn"
    run_command = getattr(compiler, method)
    held: list[tuple[int, Any]] = []

    def hold(command: Any, **options: Any) -> None:
        words = [os.fsdecode(word) for word in command]
        compiles = "-c" in words and "-o" in words
        # A project's own code around a command may change the environment, or use the object at once.
        if compiles and is_called_by_stock_code():
            held.append((expected_cost(words), lambda _: run_command([*LAUNCHER, *words], **options)))
            return
        while held:
            held.pop(0)[1](None)
        run_command([*LAUNCHER, *words] if compiles else command, **options)

    def compile_together(*args: Any, **kwargs: Any) -> Any:
        setattr(compiler, method, hold)
        try:
            objects = compile_in_turn(*args, **kwargs)
        finally:
            setattr(compiler, method, run_command)
            tasks = [task for _, task in sorted(held, key=lambda job: -job[0])]
            held.clear()
        if tasks:
            wait_for_compilers(lambda: run_together(tasks))
        return objects

    if not hasattr(compiler, "compiles_together"):
        compiler.compile, compiler.compiles_together = compile_together, True


def drop_pythons_debug_flag(command: Any) -> None:
    asked = " ".join(os.environ.get(name, "") for name in ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS"))
    for name in ("compiler_so", "compiler_so_cxx"):
        words = getattr(command.compiler, name, None)
        if words and not command.debug and "-g" not in asked.split():
            setattr(command.compiler, name, [word for word in words if word != "-g"])


def hook_build_ext(module: Any) -> None:
    build_in_turn = module.build_ext._build_extensions_serial

    def build_one(command: Any, extension: Any, earlier: "list[threading.Thread]") -> None:
        one = copy.copy(command)
        one.extensions = [extension]
        one.build_temp = os.path.join(command.build_temp, extension.name)
        this_thread.earlier = earlier
        with turn:
            build_in_turn(one)

    def build_together(self: Any) -> None:
        drop_pythons_debug_flag(self)
        compile_side_by_side(self.compiler)
        owners = [kind.__module__ for kind in type(self).__mro__ if "build_extension" in vars(kind)]
        is_stock = "build_extension" not in vars(self) and all(o.startswith(STOCK_PACKAGES) for o in owners)
        if len(self.extensions) > 1 and is_stock:
            run_together([functools.partial(build_one, self, extension) for extension in self.extensions])
        else:
            build_in_turn(self)

    module.build_ext._build_extensions_serial = build_together


HOOKS = {
    "torch.utils.cpp_extension": hook_torch,
    "distutils.command.build_ext": hook_build_ext,
    "setuptools._distutils.command.build_ext": hook_build_ext,
}


class HookOnImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        spec = importlib.util.find_spec(name)
        HOOKS[name] = hook
        loader: Any = getattr(spec, "loader", None)
        if loader is not None:
            execute = loader.exec_module

            def execute_and_hook(module: Any) -> None:
                execute(module)
                with contextlib.suppress(AttributeError):  # a release that is built another way
                    hook(module)

            loader.exec_module = execute_and_hook
        return spec


if LAUNCHER[0]:
    sys.meta_path.insert(0, HookOnImport())

# The environment may have a sitecustomize of its own.
sys.path.remove(os.path.dirname(__file__))
this_module = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = this_module
