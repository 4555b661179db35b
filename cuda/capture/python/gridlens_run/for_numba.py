"""Numba's CUDA target, numba-cuda. A kernel's PTX has its parameters taken apart and unnamed, so remarks name them."""

from __future__ import annotations

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from . import arguments, sources, stand_in

PART_SEPARATOR = b"\f"  # between the texts of a module that is still to be linked (cuda/capture/shim/driver_calls.h)

shared_arrays: dict[str, str] = {}  # a remark for each symbol


def element_of(dtype: Any) -> tuple[str, int]:
    """A PTX type, and how many of it make one item."""
    from numba.cuda.np.numpy_support import as_dtype

    try:
        known = as_dtype(dtype)
    except Exception:  # a struct of the user's own
        return "none", 1
    letter = {"f": "f", "c": "f", "i": "s", "u": "u", "b": "u", "m": "s", "M": "s"}.get(known.kind)
    count = 2 if known.kind == "c" else 1
    return (f"{letter}{known.itemsize * 8 // count}", count) if letter else ("none", 1)


def parameters_of(name: str, kind: Any) -> Iterator[str]:
    """NAME:TYPE:COUNT for each parameter that an argument becomes. Only a pointer has a count."""
    from numba.cuda import types

    if isinstance(kind, types.Array):
        yield from (":u64:0", ":u64:0", f"{name}.size:s64:0", f"{name}.itemsize:s64:0")
        yield "{}:{}:{}".format(name, *element_of(kind.dtype))
        yield from (f"{name}.{part}[{axis}]:s64:0" for part in ("shape", "strides") for axis in range(kind.ndim))
    elif isinstance(kind, types.BaseTuple):
        for index, item in enumerate(kind):
            yield from parameters_of(f"{name}[{index}]", item)
    elif isinstance(kind, (types.CPointer, types.Record)):
        yield "{}:{}:{}".format(name, *element_of(getattr(kind, "dtype", kind)))
    else:
        scalar, count = element_of(kind)
        yield from (f"{name}{part}:{scalar}:0" for part in ([""] if count == 1 else [".real", ".imag"]))


def image_of(kernel: Any, cc: Any) -> Any:
    """In place of a cubin: the PTX that would have been linked."""
    from numba.cuda.cudadrv import driver

    from . import for_numba_lowering

    library, function = kernel._codelibrary, kernel.py_func
    cc = library._ensure_cc(cc)
    linker = driver._Linker(cc=cc, lto=False)
    library._link_all(linker, cc)
    library._linkerinfo_cache[cc] = ""
    # A function that only machine code defines is refused by its name.
    texts = [bytes(part.code).rstrip(b"\0") for part in linker._object_codes if part.code_type == "ptx"]
    texts = [text.partition(b"\n//gridlens ")[0] for text in texts]

    path = function.__code__.co_filename
    named = zip(inspect.signature(function).parameters, kernel.argtypes, strict=False)
    own = sources.is_own(path)
    remarks = stand_in.remarks(
        language="python",
        library=None if own else "",
        path=os.path.abspath(path) if own else None,
        name=function.__name__,
        parameters=" ".join(part for name, kind in named for part in parameters_of(name, kind)),
        variables=" ".join(text for symbol, text in shared_arrays.items() if symbol.encode() in texts[0]),
        subscripts=" ".join(for_numba_lowering.subscripts),
    )
    unoptimised = for_numba_lowering.unoptimised_ptx(library, cc) if own and not library._linking_files else None
    remarks += stand_in.remarks(unoptimised=unoptimised and unoptimised + remarks.decode())
    return driver.ObjectCode.from_ptx(PART_SEPARATOR.join(texts) + remarks)


def create_dispatcher(original: Callable[..., None], self: Any, *args: Any, **options: Any) -> None:
    original(self, *args, **options)
    if not self.targetoptions.get("debug"):
        self.targetoptions["lineinfo"] = True


def create_kernel(original: Callable[..., None], self: Any, *args: Any, **options: Any) -> None:
    original(self, *args, **options)
    self._codelibrary.get_cubin = lambda cc=None: image_of(self, cc)


def create_array(original: Callable[..., Any], context: Any, builder: Any, **options: Any) -> Any:
    """The name that a shared array is assigned to is in the statement that is being lowered."""
    from .for_numba_lowering import statements

    target = getattr(statements[-1][1], "target", None) if statements else None
    symbol = options["symbol_name"]
    if target and not target.is_temp and "smem" in symbol:
        extents = ",".join(str(extent or "open") for extent in options["shape"])
        scalar, count = element_of(options["dtype"])
        shared_arrays[symbol] = f"{target.unversioned_name}:{scalar}:{count}:{symbol}:{extents}"
    return original(context, builder, **options)


def launch(original: Callable[..., None], *args: Any, **options: Any) -> None:
    with arguments.described():
        original(*args, **options)


def prepare_argument(original: Callable[..., None], self: Any, kind: Any, value: Any, *rest: Any) -> None:
    from numba.cuda import types
    from numba.cuda.np.numpy_support import as_dtype

    original(self, kind, value, *rest)
    if isinstance(kind, types.Array):
        address, *sides = rest[-1][-1 - 2 * kind.ndim :]
        typestr = as_dtype(kind.dtype).str
        arguments.add(arguments.describe(arguments.STRIDED, typestr, address, sides[: kind.ndim], sides[kind.ndim :]))


def adapt(cuda: ModuleType) -> None:
    if "numba.cuda.simulator_init" in sys.modules:
        stand_in.refuse("Numba's simulator (NUMBA_ENABLE_CUDASIM)")
    if getattr(cuda, "implementation", None) != "NVIDIA":
        stand_in.refuse("the CUDA target that is built into Numba (the package numba-cuda works)")
    from numba.cuda import cudaimpl, dispatcher
    from numba.cuda.cudadrv.driver import ObjectCode, _Linker  # noqa: F401 (a version without them is refused now)

    from . import for_numba_lowering

    for_numba_lowering.adapt()
    warnings.filterwarnings("ignore", "(?s).*Could not find source for function")  # only line information looks for it
    stand_in.wrap(dispatcher.CUDADispatcher, "__init__", create_dispatcher)
    stand_in.wrap(dispatcher.CUDADispatcher, "enable_caching", lambda original, self: None)
    stand_in.wrap(dispatcher._Kernel, "__init__", create_kernel)
    stand_in.wrap(dispatcher._Kernel, "launch", launch)
    stand_in.wrap(dispatcher._Kernel, "_prepare_args", prepare_argument)
    stand_in.wrap(cudaimpl, "_generic_array", create_array)
