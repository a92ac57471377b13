"""How the innermost loops are compiled, and two operations that numba lacks.

Both are written in LLVM's own instructions, which compile for any processor. numba's cache notices
a change only in a kernel's own file: after editing what it calls, delete ``__pycache__``.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

_CACHE_LINE = 64


class _DisposableCache(FunctionCache):
    """numba's own fails for good on a file that is cut short, and on a full disk."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # damaged pickles raise errors of any class
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """A function that is compiled on first use, releases the GIL, and is kept on disk."""
    dispatcher = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _DisposableCache(function)
    return dispatcher


# Without its runtime (_nrt), numba counts no references and refuses to compile an allocation.
kernel = partial(compiled, fastmath={"contract"}, error_model="numpy", _nrt=False)
# One that may add in any order. It must call no kernel, and is inlined in those that call it: a
# fresh process and the cache use different copies of a callee, which would then round differently.
unordered_kernel = partial(kernel, fastmath=True, forceinline=True)


def tile_product(height: int, width: int) -> Callable[..., None]:
    """A function for kernels, of ``(out, keep, weight, a, b, start, stop, row, column)``.

    With R the ``height`` places from ``row`` and C the ``width`` places from ``column``, it sets
    ``out[R, C] = keep * out[R, C] + weight * a[start:stop, R].T @ b[start:stop, C]``.
    The matrices are C-ordered float64, and the sums stay in vector registers.
    """
    matrix, vector = types.float64[:, ::1], ir.VectorType(ir.DoubleType(), width)
    signature = types.void(matrix, types.float64, types.float64, matrix, matrix, *[types.intp] * 4)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        out, keep, weight, a, b, start, stop, row, column = arguments
        rows = [builder.add(row, row.type(r)) for r in range(height)]

        def cell(array: Any, *place: Any) -> Any:
            held = context.make_array(matrix)(context, builder, array)
            return cgutils.get_item_pointer(context, builder, matrix, held, place)

        def strip(array: Any, i: Any) -> Any:
            return builder.bitcast(cell(array, i, column), vector.as_pointer())

        def times(number: Any, values: Any) -> Any:
            one = builder.insert_element(vector(None), number, ir.IntType(32)(0))
            every = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), width)(None))
            return builder.fmul(every, values, flags=["fast"])

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, stop, start=start) as loop:
            values = builder.load(strip(b, loop.index), align=8)
            for r, total in zip(rows, sums, strict=True):
                term = times(builder.load(cell(a, loop.index, r)), values)
                builder.store(builder.fadd(builder.load(total), term, flags=["fast"]), total)
        for r, total in zip(rows, sums, strict=True):
            kept = times(keep, builder.load(strip(out, r), align=8))
            new = builder.fadd(kept, times(weight, builder.load(total)), flags=["fast"])
            builder.store(new, strip(out, r), align=8)

    return intrinsic(lambda _, out, keep, weight, a, b, i, j, row, column: (signature, generate))


@intrinsic
def prefetch(_: Any, array: Any) -> Any:
    """In a kernel, ``prefetch(array)`` starts to load a contiguous array into the cache."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        held = context.make_array(array)(context, builder, arguments[0])
        start = builder.bitcast(held.data, cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep close, as data
        kind = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        size = builder.mul(held.nitems, held.itemsize)
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(_CACHE_LINE)) as loop:
            builder.call(function, [builder.gep(start, [loop[0]]), *flags])

    return types.void(array), generate
