"""Makes Python's CUDA libraries hand the stand-in driver PTX with lines, and say what a launch's arguments are.

The modules for_NAME* hold every use of a library's private names, and are loaded only along with it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import exceptions, sources, stand_in

# Once a library's module has run, it is given to this function of ours.
HOOKS = {
    "cuda.bindings.cynvrtc": ("for_bindings", "trace_nvrtc"),
    "cuda.bindings.cyruntime": ("for_bindings", "replace_runtime"),
    "cuda.core": ("for_bindings", "describe_launches"),
    "cuda.core.utils": ("for_bindings", "keep_cache_in_memory"),
    "cupy._version": ("for_cupy", "check_version"),
    "cupy": ("for_cupy", "adapt"),
    "multiprocessing.process": ("exceptions", "watch_processes"),
    "numba.cuda": ("for_numba", "adapt"),
    "pycuda.compiler": ("for_pycuda", "adapt_compiler"),
    "pycuda.driver": ("for_pycuda", "adapt_driver"),
    "pycuda.elementwise": ("for_pycuda", "adapt_elementwise"),
}


def run_hook(name: str, module: ModuleType) -> None:
    file, function = HOOKS[name]
    try:
        getattr(import_module(f"{__name__}.{file}"), function)(module)
    except (AttributeError, ImportError, KeyError) as missing:  # half a hook could give wrong values
        from traceback import walk_tb

        *_, (raiser, _) = walk_tb(missing.__traceback__)
        if raiser.f_globals.get("__package__") != __package__:  # the library is broken, with or without gridlens
            raise
        package = sys.modules[name.partition(".")[0]]
        version = getattr(module, "__version__", None) or getattr(package, "__version__", "")
        stand_in.refuse(f"a version of {name} {version} that gridlens does not know ({missing})")


class HookFinder:
    """Has the other finders find a module, and runs its hook after it."""

    def __init__(self) -> None:
        self.searching: set[str] = set()  # Numba's finder asks all the others in turn

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in HOOKS or name in self.searching:
            return None
        self.searching.add(name)
        try:
            found = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, found), None)
        finally:
            self.searching.remove(name)
        if spec and spec.loader:
            stand_in.wrap(spec.loader, "exec_module", self.execute)
        return spec

    @staticmethod
    def execute(original: Callable[[ModuleType], None], module: ModuleType) -> None:
        name = module.__name__  # cuda.core takes another's as it runs
        original(module)
        if name in HOOKS:
            run_hook(name, module)


def install() -> None:
    if not hasattr(stand_in.library, "gridlens_describe"):  # a child that was started without the stand-in
        return
    sys.meta_path.insert(0, HookFinder())
    sys.addaudithook(sources.note_opened)
    exceptions.watch_threads()
