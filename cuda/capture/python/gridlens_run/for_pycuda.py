"""PyCUDA, which links the driver itself and compiles with nvcc."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import arguments, sources, stand_in


def compile_module(original: Callable[..., bytes], source: object, *args: Any, **options: Any) -> bytes:
    sources.claim(str(source), through="/pycuda/compiler.py")
    return original(source, *args, **options)


def compile_to_ptx(original: Callable[..., bytes], *args: Any, **options: Any) -> bytes:
    given = inspect.signature(original).bind(*args, **options).arguments
    if given["nvcc"] == "nvcc":
        given["nvcc"] = os.environ.get("GRIDLENS_NVCC") or "nvcc"
    traced = sources.trace(str(given["source"]))
    changes = {"source": traced.text, "options": given["options"] + traced.options, "cache_dir": None, "target": "ptx"}
    return original(**{**given, **changes}) + traced.remarks + sources.option_remarks(given["options"])


def adapt_compiler(compiler: ModuleType) -> None:
    os.environ["PYCUDA_DISABLE_CACHE"] = "1"  # or it would make the cache's folder
    stand_in.wrap(compiler, "compile", compile_module)
    stand_in.wrap(compiler, "compile_plain", compile_to_ptx)


def adapt_elementwise(elementwise: ModuleType) -> None:
    def create(original: Callable[..., None], *args: Any, **options: Any) -> None:
        sources.claim(inspect.signature(original).bind(*args, **options).arguments["operation"])
        original(*args, **options)

    stand_in.wrap(elementwise.ElementwiseKernel, "__init__", create)


def adapt_driver(driver: ModuleType) -> None:
    def upload(original: Callable[..., None], dest: Any, src: Any, *args: Any, **options: Any) -> None:
        """A bare allocation has the shape of the array that was last copied into it."""
        original(dest, src, *args, **options)
        if isinstance(dest, driver.DeviceAllocation):
            dest.gridlens_interface = getattr(src, "__array_interface__", None)

    def describe(value: Any, parameter: int) -> bytes:
        if isinstance(value, driver.ArgumentHandler):
            interface, value = getattr(value.array, "__array_interface__", None), value.get_device_alloc()
        elif isinstance(getattr(value, "base", None), driver.ManagedAllocation):
            interface, value = value.__array_interface__, value.base
        else:
            interface = getattr(value, "gridlens_interface", None)
        if not interface:
            return arguments.of_c_argument(value, parameter)
        return arguments.of_interface(arguments.POINTER, {**interface, "data": (int(value), False)}, parameter)

    def call(original: Callable[..., Any], kernel: Any, *args: Any, **options: Any) -> Any:
        with arguments.described(describe(value, index) for index, value in enumerate(args)):
            return original(kernel, *args, **options)

    def call_prepared(original: Callable[..., Any], kernel: Any, *args: Any, **options: Any) -> Any:
        allocations = [value for value in args if isinstance(value, driver.DeviceAllocation)]
        with arguments.described(describe(value, arguments.NO_PARAMETER) for value in allocations):
            return original(kernel, *args, **options)

    for name in ("memcpy_htod", "memcpy_htod_async"):
        stand_in.wrap(driver, name, upload)
    stand_in.wrap(driver.Function, "__call__", call)
    for name in ("prepared_call", "prepared_timed_call", "prepared_async_call"):
        stand_in.wrap(driver.Function, name, call_prepared)
