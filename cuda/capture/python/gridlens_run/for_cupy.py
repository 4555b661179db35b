"""CuPy. Its runtime and NVRTC are those of cuda-bindings, which for_bindings.py sees to."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from . import arguments, sources, stand_in

OLDEST = (14, 3)  # earlier ones have a runtime of their own inside


def check_version(module: ModuleType) -> None:
    if tuple(int(part) for part in module.__version__.split(".")[:2]) < OLDEST:
        stand_in.refuse(f"CuPy {module.__version__} (14.3 and later work)")
    os.environ["CUPY_ACCELERATORS"] = ""  # CUB is machine code; CuPy's own kernels stand in for it
    os.environ["CUPY_CACHE_DIR"] = "/proc"  # a folder that it need not make, and cannot write to
    if nvcc := os.environ.get("GRIDLENS_NVCC"):
        os.environ.setdefault("NVCC", nvcc)


def compile_with_nvcc(original: Callable[..., bytes], *args: Any, **options: Any) -> bytes:
    given = inspect.signature(original).bind(*args, **options).arguments
    traced = sources.trace(given["source"])
    flags = (*given.get("options", ()), *traced.options)
    changes = {"source": traced.text, "options": flags, "code_type": "ptx", "separate_compilation": False}
    return original(**{**given, **changes}) + traced.remarks + sources.option_remarks(flags)


def compile_module(original: Callable[..., Any], source: str, *args: Any, **options: Any) -> Any:
    if not sources.own_caller():  # CuPy's own kernels come straight from Cython, which has no frames
        sources.claim(source, through="/cupyx/jit/")
    return original(source, *args, **options)


def argument(args: tuple[Any, ...], options: dict[str, Any], index: int, name: str) -> Any:
    return args[index] if index < len(args) else options.get(name)


def adapt(cupy: ModuleType) -> None:
    cupy.cuda.set_allocator(None)  # the pool rounds sizes up, and hands out memory that has been written before
    sources.decorations.append(r"(?<=> )_raw_")
    compiler = cupy.cuda.compiler
    compiler._set_kernel_cache_backend(SimpleNamespace(load=lambda *_: None, save=lambda *_: None))
    stand_in.wrap(compiler, "compile_using_nvcc", compile_with_nvcc)
    stand_in.wrap(compiler, "_compile_module_with_cache", compile_module)

    def launch(kernel: Callable[..., None], *args: Any, **options: Any) -> None:
        values = argument(args, options, 2, "args") or ()
        with arguments.described(arguments.of_c_argument(value, index) for index, value in enumerate(values)):
            kernel(*args, **options)

    # These are Cython's classes, whose methods cannot be replaced.
    class RawKernel(cupy.RawKernel):  # type: ignore[name-defined,misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            sources.claim(argument(args, options, 0, "code"))
            super().__init__(*args, **options)

        def __call__(self, *args: Any, **options: Any) -> None:
            launch(super().__call__, *args, **options)

    class ModuleKernel:
        """RawModule makes its kernels of the original class."""

        def __init__(self, kernel: Any) -> None:
            vars(self)["wrapped"] = kernel

        def __call__(self, *args: Any, **options: Any) -> None:
            launch(self.wrapped, *args, **options)

        def __getattr__(self, name: str) -> Any:
            return getattr(self.wrapped, name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(self.wrapped, name, value)

        __class__ = RawKernel  # for isinstance()

    class RawModule(cupy.RawModule):  # type: ignore[name-defined,misc]
        def __init__(self, **options: Any) -> None:
            sources.claim(options.get("code"))
            super().__init__(**options)

        def get_function(self, name: str) -> ModuleKernel:
            return ModuleKernel(super().get_function(name))

    class ElementwiseKernel(cupy.ElementwiseKernel):  # type: ignore[name-defined,misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            sources.claim(argument(args, options, 2, "operation"))
            super().__init__(*args, **options)

        def __call__(self, *args: Any, **options: Any) -> Any:
            with arguments.described(arguments.of_device_array(arguments.STRIDED, value) for value in args):
                return super().__call__(*args, **options)

    for replacement in (RawKernel, RawModule, ElementwiseKernel):
        replacement.__module__, replacement.__qualname__ = "cupy", replacement.__name__  # for pickle
        setattr(cupy, replacement.__name__, replacement)
