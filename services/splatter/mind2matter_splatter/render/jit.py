"""Compile kernels with Numba, and run them on torch's own threads.

A second thread pool would compete with torch's, whose idle threads spin. Sharing it also leaves
one setting, `torch.set_num_threads`, for the whole process.
"""

import ctypes
import hashlib
import math
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import torch
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

# Kernels allocate nothing. With Numba's runtime, threads would contend for reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

inlined = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)

_PARALLEL_FOR = "torch_parallel_for"  # of torch's stable C interface
binding.add_symbol(
    _PARALLEL_FOR,
    ctypes.cast(ctypes.CDLL(torch._C.__file__)[_PARALLEL_FOR], ctypes.c_void_p).value,
)
_INDEX = ir.IntType(64)
_WORKER = ir.FunctionType(ir.VoidType(), [_INDEX, _INDEX, cgutils.voidptr_t])


def parallel(task: Callable[..., None]) -> Callable[..., None]:
    """Turn `task(index, *args)` into `run(count, *args)`, which calls it for each index.

    Threads take the next index as they fall idle, without the GIL. Tasks must write to separate
    memory; the result then does not depend on how many threads there are.
    """
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(task)
    # A closure would put the task's identity, which differs between processes, in the cache key.
    run = FunctionType(_run.__code__, {"__name__": __name__, "_for_each": _dispatcher(compiled)})
    run.__qualname__ = f"{task.__name__}_{_version(task)}"
    return numba.njit(cache=True, nogil=True, **_OPTIONS)(run)


def _version(task: Callable[..., None]) -> str:
    """A digest of the task's sources. Numba's cache would watch only this file, not those."""
    paths = sorted({*Path(__file__).parent.glob("*.py"), Path(task.__code__.co_filename)})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


_for_each: Callable[..., None]  # each copy of `_run` gets its own


def _run(count: int, *args: Any) -> None:
    _for_each(count, args)  # noqa: F821


def _dispatcher(task: Any) -> Any:
    """An intrinsic that hands `task` and its arguments to torch's threads."""

    @intrinsic
    def for_each(typing: Any, count: Any, args: Any) -> Any:
        task.compile((types.int64, *args))
        compiled = task.overloads[types.int64, *args]

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            work = cgutils.make_anonymous_struct(builder, [_INDEX(0), *values])
            worker = _worker(context, builder.module, compiled, work.type)
            work = builder.bitcast(cgutils.alloca_once_value(builder, work), cgutils.voidptr_t)
            call = [_INDEX(0), values[0], _INDEX(1), worker, work]
            kind = ir.FunctionType(ir.IntType(32), [value.type for value in call])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, _PARALLEL_FOR), call)

        return types.void(types.int64, args), generate

    return for_each


def _worker(context: Any, module: Any, compiled: Any, work_type: Any) -> Any:
    """What each thread runs, given a pointer to (next index, count, arguments)."""
    context.add_linking_libs([compiled.library])
    function = ir.Function(module, _WORKER, module.get_unique_name("worker"))
    function.linkage = "internal"
    start, take, call, stop = (function.append_basic_block() for _ in range(4))

    builder = ir.IRBuilder(start)
    work = builder.bitcast(function.args[2], work_type.as_pointer())
    following, count, args = (cgutils.gep_inbounds(builder, work, 0, i) for i in range(3))
    count, args = builder.load(count), cgutils.unpack_tuple(builder, builder.load(args))
    builder.branch(take)

    builder.position_at_end(take)
    index = builder.atomic_rmw("add", following, _INDEX(1), "monotonic")
    builder.cbranch(builder.icmp_signed("<", index, count), call, stop)

    builder.position_at_end(call)
    context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, [index, *args])
    builder.branch(take)

    builder.position_at_end(stop)
    builder.ret_void()
    return function


def on_stack(dtype: Any, *shape: int) -> Callable[[], Any]:
    """A function for kernels, giving an uninitialised array that lasts until they return."""
    kind = types.Array(dtype, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(dtype), math.prod(shape))
        memory.align = 64  # a cache line
        size = dtype.bitwidth // 8
        strides = [_INDEX(size * math.prod(shape[axis + 1 :])) for axis in range(len(shape))]
        array = context.make_array(kind)(context, builder)
        populate_array(array, memory, list(map(_INDEX, shape)), strides, size, None)
        return array._getvalue()

    return intrinsic(lambda typing: (kind(), generate))
