"""Marks that are added as Numba lowers a function to LLVM's IR. cuda/ptx/remarks.h says how gridlens reads them.

Those of subscripts stay in the kernel. Those of lines and variables are left out of it, and serve only for a second
compile of the same IR with no optimising, which the source pane follows.
"""

from __future__ import annotations

import linecache
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir as llvm
from numba.cuda import cgutils, lowering, types
from numba.cuda.core import ir
from numba.cuda.core.controlflow import CFGraph
from numba.cuda.cudadrv import nvrtc, nvvm
from numba.cuda.np import arrayobj

from . import sources, stand_in

SUBSCRIPT = "{ .reg .pred p; .reg .u32 n; setp.hs.u64 p, $1, $2; selp.u32 n, %d, 0, p; mov.b64 $0, $1; }"
ONLY_FOR_PANE = "/*gridlens*/"

statements: list[tuple[Any, Any]] = []  # that are being lowered, each after its lowerer; the innermost is last
subscripts: dict[str, int] = {}  # ARRAY:AXIS, numbered
files: dict[str, int] = {}
compile_with_marks = nvvm.compile_ir


def name_of(lowerer: Any, variable: Any) -> str:
    """As the source has it, or "" where that is not the user's."""
    if not is_own(lowerer):
        return ""
    if not variable.is_temp:
        return str(variable.unversioned_name)
    made, *others = lowerer.func_ir._definitions.get(variable.name) or [None]
    operation = None if others else getattr(made, "op", None)
    whole = name_of(lowerer, made.value) if operation in ("getitem", "static_getitem", "getattr") else ""
    return whole and (f"{whole}.{made.attr}" if operation == "getattr" else f"{whole}[...]")


def subscripted_name() -> str:
    lowerer, statement = statements[-1] if statements else (None, None)
    if isinstance(statement, ir.setitem_types + ir.staticsetitem_types):
        return name_of(lowerer, statement.target)
    expression: Any = getattr(statement, "value", None)
    operation = getattr(expression, "op", None)
    if operation == "call" and expression.args:
        return name_of(lowerer, expression.args[0])
    return name_of(lowerer, expression.value) if operation in ("getitem", "static_getitem") else ""


def marked_index(context: Any, builder: Any, index: Any, kind: Any, length: Any, axis: int) -> Any:
    index = arrayobj.fix_integer_index(context, builder, kind, index, length)
    number = subscripts.setdefault(f"{subscripted_name()}:{axis}", len(subscripts))
    mark = llvm.InlineAsm(llvm.FunctionType(index.type, [index.type] * 2), SUBSCRIPT % number, "=l,l,l")
    return builder.call(mark, [index, length], attrs=("readnone", "nounwind"))


def subscript(original: Callable[..., Any], context: Any, builder: Any, *args: Any, **options: Any) -> Any:
    array_kind, array, kinds, indexes, *rest = args
    kinds, indexes, lengths = list(kinds), list(indexes), cgutils.unpack_tuple(builder, array.shape, array_kind.ndim)
    taking = [at for at, kind in enumerate(kinds) if isinstance(kind, (types.Integer, types.SliceType))]
    for count, at in enumerate(taking):
        axis = count + (array_kind.ndim - len(taking) if types.ellipsis in kinds[:at] else 0)
        if isinstance(kinds[at], types.Integer):
            indexes[at] = marked_index(context, builder, indexes[at], kinds[at], lengths[axis], axis)
            kinds[at] = types.uintp
    return original(context, builder, array_kind, array, kinds, indexes, *rest, **options)


def point_at_item(original: Callable[..., Any], context: Any, builder: Any, *args: Any, **options: Any) -> Any:
    """Atomics and cache hints come here with the user's indexes, and ask for the negative ones to wrap."""
    if not options.get("wraparound") or len(args) != 3:
        return original(context, builder, *args, **options)
    array_kind, array, indexes = args
    pairs = enumerate(zip(indexes, cgutils.unpack_tuple(builder, array.shape, array_kind.ndim), strict=False))
    marked = [marked_index(context, builder, index, types.intp, length, axis) for axis, (index, length) in pairs]
    return original(context, builder, array_kind, array, marked, **{**options, "wraparound": False})


def code_of(lowerer: Any) -> Any:
    return lowerer.func_ir.func_id.code


def is_own(lowerer: Any) -> bool:
    return sources.is_own(code_of(lowerer).co_filename)


def mark(lowerer: Any, text: str, constraint: str = "", *values: Any) -> None:
    kind = llvm.FunctionType(llvm.VoidType(), [value.type for value in values])
    lowerer.builder.asm(kind, ONLY_FOR_PANE + text.replace('"', r"\22"), constraint, values, side_effect=True)


def mark_line(lowerer: Any, line: int, then: str) -> None:
    """Only an instruction with a column says that the line has run."""
    file = files.setdefault(os.path.abspath(code_of(lowerer).co_filename), len(files) + 1)
    mark(lowerer, f".loc {file} {line} 1 {then} .loc {file} {line} 0")
    lowerer.marked_line = (lowerer.builder.block, line)


def mark_variable(lowerer: Any, role: str, name: str, kind: Any, value: Any) -> None:
    kind = types.unliteral(kind)
    if not name.isascii():
        return
    if isinstance(kind, (types.Integer, types.Boolean)):
        signed = getattr(kind, "signed", False)
        wide = (lowerer.builder.sext if signed else lowerer.builder.zext)(value, llvm.IntType(64))
        spelt = "pred" if kind == types.boolean else "s64" if signed else "u64"
        mark(lowerer, f'.variable {role} "{name}" {spelt} $0;', "l", wide)
    elif kind in (types.float32, types.float64):
        mark(lowerer, f'.variable {role} "{name}" f{kind.bitwidth} $0;', "f" if kind.bitwidth == 32 else "d", value)
    elif isinstance(kind, types.Array) and role == "parameter":
        shape = lowerer.context.make_array(kind)(lowerer.context, lowerer.builder, value).shape
        for axis, length in enumerate(cgutils.unpack_tuple(lowerer.builder, shape, kind.ndim)):
            mark_variable(lowerer, "fixed", f"{name}.shape[{axis}]", types.intp, length)


def start_function(original: Callable[..., None], lowerer: Any) -> None:
    original(lowerer)
    if not is_own(lowerer):
        return
    mark_line(lowerer, lowerer.defn_loc.line, ".function;")
    for name, kind, value in zip(lowerer.fndesc.args, lowerer.fndesc.argtypes, lowerer.fnargs, strict=False):
        mark_variable(lowerer, "parameter", name, kind, value)
    given = (getattr(statement, "value", None) for block in lowerer.blocks.values() for statement in block.body)
    named = {each.name: each.value for each in given if isinstance(each, ir.global_types + ir.freevar_types)}
    for name, number in named.items():
        kind = (
            types.float64
            if isinstance(number, float)
            else types.boolean
            if number is True or number is False
            else types.int64
        )
        if isinstance(number, float) or (isinstance(number, int) and abs(number) < 2**63):
            mark_variable(lowerer, "fixed", name, kind, lowerer.context.get_constant(kind, number))


def is_written(lowerer: Any, statement: Any) -> bool:
    """Whether the source has it on its line. Python and Numba add others, and give them the line of some neighbour."""
    code, place = code_of(lowerer), statement.loc
    if place.filename != code.co_filename or place.line not in {line for *_, line in code.co_lines()}:
        return False
    if re.match(r"\s*(return|break|continue)\b", linecache.getline(place.filename, place.line)):
        return True
    if not isinstance(statement, ir.assign_types):
        return not isinstance(statement, (*ir.jump_types, *ir.return_types, *ir.del_types))
    target, value = statement.target, statement.value
    if isinstance(value, ir.var_types):
        return not target.is_temp and value.unversioned_name != target.unversioned_name
    is_none = isinstance(value, ir.const_types) and value.value is None
    return not (is_none or isinstance(value, ir.arg_types) or getattr(value, "op", "") in ("cast", "null", "undef"))


def lower_statement(original: Callable[..., None], lowerer: Any, statement: Any) -> None:
    written = is_own(lowerer) and is_written(lowerer, statement)
    if written and lowerer.marked_line != (lowerer.builder.block, statement.loc.line):
        mark_line(lowerer, statement.loc.line, "{ .reg .u32 n; mov.u32 n, 0; }")
    statements.append((lowerer, statement))
    try:
        original(lowerer, statement)
    finally:
        statements.pop()


def store_variable(original: Callable[..., None], lowerer: Any, value: Any, name: str, **options: Any) -> None:
    statement, plain = statements[-1][1] if statements else None, name.partition(".")[0]
    code = code_of(lowerer)
    is_assigned = isinstance(statement, ir.assign_types) and plain in code.co_varnames + code.co_cellvars
    if is_assigned and is_own(lowerer) and is_written(lowerer, statement):
        mark_variable(lowerer, "local", plain, lowerer.typeof(name), value)
    original(lowerer, value, name, **options)


def in_loop_order(blocks: list[Any]) -> list[Any]:
    """Each after those that lead to it, and those of a loop together, just after the one that enters it."""
    numbers, graph = {block: number for number, block in enumerate(blocks)}, CFGraph()
    for number in numbers.values():
        graph.add_node(number)
    for block, number in numbers.items():
        end = block.terminator
        for target in (*end.operands, getattr(end, "default", None), *(to for _, to in getattr(end, "cases", ()))):
            if isinstance(target, llvm.Block):
                graph.add_edge(number, numbers[target])
    graph.set_entry_point(0)
    graph.process()

    def onward(number: int) -> Iterator[int]:
        return iter(sorted((to for to, _ in graph.successors(number)), key=lambda to: (len(graph.in_loops(to)), -to)))

    finished: dict[int, int] = {}
    path, seen = [(0, onward(0))], {0}
    while path:
        unseen = next((to for to in path[-1][1] if to not in seen), None)
        if unseen is None:
            finished[path.pop()[0]] = -len(finished)
        else:
            seen.add(unseen)
            path.append((unseen, onward(unseen)))
    places = {at: [*(finished[loop.header] for loop in reversed(graph.in_loops(at))), finished[at]] for at in seen}
    return [blocks[at] for at in sorted(numbers.values(), key=lambda at: places.get(at, [1]))]


def text_in_loop_order(module: Any) -> str:
    orders = {function: function.blocks for function in module.functions if function.blocks}
    try:
        for function, blocks in orders.items():
            function.blocks = in_loop_order(blocks)
            function._clear_string_cache()
        return str(module)
    finally:
        for function, blocks in orders.items():
            function.blocks = blocks
            function._clear_string_cache()


def unoptimised_ptx(library: Any, cc: Any) -> str | None:
    """The marks' own lines take the place of NVVM's."""
    options = {**library._nvvm_options, "arch": nvrtc.get_arch_option(*cc), "opt": 0}
    options.pop("g", None)
    try:
        ptx = compile_with_marks([text_in_loop_order(module) for module in dict.fromkeys(library.modules)], **options)
    except nvvm.NvvmError:
        return None
    code = re.sub(r"(?ms)^\s*\.(?:loc|file)\s[^\n]*|^\s*\.section\s.*?^\s*\}", "", ptx.decode().rstrip("\0"))
    return code + "".join(f'\n.file {number} "{path}"' for path, number in files.items())


def compile_kernel(original: Callable[..., bytes], texts: str | list[str], **options: Any) -> bytes:
    whole = [texts] if isinstance(texts, str) else texts
    kept = ["\n".join(line for line in text.split("\n") if ONLY_FOR_PANE not in line) for text in whole]
    return original(kept, **options)


def adapt() -> None:
    stand_in.wrap(arrayobj, "basic_indexing", subscript)
    stand_in.wrap(cgutils, "get_item_pointer", point_at_item)
    stand_in.wrap(lowering.CUDALower, "pre_lower", start_function)
    stand_in.wrap(lowering.CUDALower, "lower_inst", lower_statement)
    stand_in.wrap(lowering.CUDALower, "storevar", store_variable)
    stand_in.wrap(nvvm, "compile_ir", compile_kernel)
