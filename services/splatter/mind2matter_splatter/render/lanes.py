"""`Lanes`: sixteen floats that Numba kernels compute with as if they were one.

They are LLVM vectors, so each operation is one instruction with AVX-512, two with AVX2 and four
with NEON. A plain number beside them stands for sixteen copies of itself.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
Lanes: TypeAlias = Any  # exists only in compiled code

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)


class _VectorType(types.Type):
    def __init__(self, vector: ir.VectorType) -> None:
        self.vector = vector
        super().__init__(f"Lanes({vector.element})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, kind.vector)


_floats, _flags = _VectorType(_FLOATS), _VectorType(_FLAGS)


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(picks))(list(picks)))


def _repeat(builder: Any, scalar: Any, count: int = LANES) -> Any:
    vector = builder.insert_element(ir.VectorType(scalar.type, count)(None), scalar, _INT(0))
    return _shuffle(builder, vector, vector, [0] * count)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _operator(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Overload a binary operator wherever one side is lanes."""
    type_callable(function)(lambda _: lambda a, b: result if {a, b} & {_floats, _flags} else None)
    for pair in (
        (_VectorType, _VectorType),
        (_VectorType, types.Number),
        (types.Number, _VectorType),
    ):
        lower_builtin(function, *pair)(_generator(emit))


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's form of `emit(builder, *vectors)`, with plain numbers repeated into vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if isinstance(kind, _VectorType)
            else _repeat(builder, context.cast(builder, value, kind, types.float32))
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    return generate


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # "contract" allows fused multiply-adds and nothing else: NaN and infinity stay what they are.
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _unary(result: Any, emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a: (result(a), _generator(emit)))


def _mathematical(name: str) -> Any:
    return _unary(_floats, lambda builder, a: _call(builder, f"llvm.{name}.v16f32", _FLOATS, a))


def _choice(symbol: str) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(symbol, a, b), a, b)

    return intrinsic(lambda typing, a, b: (_floats(a, b), _generator(emit)))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), _floats, _arithmetic(_instruction))
    _operator(getattr(operator, f"i{_name}"), _floats, _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _operator(getattr(operator, _name), _flags, _comparison(_symbol))
_operator(operator.and_, _flags, ir.IRBuilder.and_)
type_callable(operator.neg)(lambda _: lambda a: a if a == _floats else None)
lower_builtin(operator.neg, _VectorType)(_generator(ir.IRBuilder.fneg))

sqrt, log, floor, ceil = map(_mathematical, ["sqrt", "log", "floor", "ceil"])
minimum, maximum = _choice("<"), _choice(">")
repeat = _unary(_floats, lambda builder, a: a)
any_lane = _unary(
    types.boolean,
    lambda builder, a: _call(builder, "llvm.vector.reduce.or.v16i1", a.type.element, a),
)


@intrinsic
def where(typing: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    return _floats(flags, chosen, otherwise), _generator(ir.IRBuilder.select)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    """Where `array[index]` starts, for a call whose first arguments are these two."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    indices = [index] + [index.type(0)] * (kind.ndim - 1)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, vector.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The sixteen floats that start at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, _FLOATS), align=4)

    return _floats(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write sixteen floats, starting at `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, _FLOATS), align=4)

    return types.void(array, index, lanes), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]`, of up to 48 bytes, into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = _address(context, builder, signature, values, ir.IntType(8))
        for byte in start, builder.gep(start, [_INT(47)]):
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), byte, _INT(0), _INT(3), _INT(1))

    return types.void(array, index), generate


def _rows(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    """The address of sixteen rows, and a mask of their floats that lie inside the array."""
    vector = ir.VectorType(ir.FloatType(), LANES * width)
    rows = context.make_array(signature.args[0])(context, builder, values[0]).shape
    left = builder.trunc(builder.sub(builder.extract_value(rows, 0), values[1]), _INT)
    row = ir.VectorType(_INT, vector.count)([i // width for i in range(vector.count)])
    inside = builder.icmp_signed("<", row, _repeat(builder, left, vector.count))
    return vector, _address(context, builder, signature, values, vector), inside


@intrinsic(prefer_literal=True)
def load_columns(typing: Any, array: Any, first: Any, width: Any) -> Any:
    """Each column of `array[first : first + 16]`, which is `width` wide; zeros past its end."""
    count = width.literal_value

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, address, inside = _rows(context, builder, signature, values, count)
        name = f"llvm.masked.load.v{vector.count}f32.p0"
        rows = _call(builder, name, vector, address, _INT(4), inside, vector(None))
        columns = [
            _shuffle(builder, rows, rows, range(i, vector.count, count)) for i in range(count)
        ]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(_floats, count)(array, types.intp, width), generate


@intrinsic
def store_columns(typing: Any, array: Any, first: Any, columns: Any) -> Any:
    """Write the columns of `array[first : first + 16]`, as far as it goes."""
    count = len(columns)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, address, inside = _rows(context, builder, signature, values, count)
        rows, places = vector(None), range(vector.count)
        for i, column in enumerate(cgutils.unpack_tuple(builder, values[2])):
            spread = _shuffle(builder, column, column, [place // count for place in places])
            picks = [place + vector.count * (place % count == i) for place in places]
            rows = _shuffle(builder, rows, spread, picks)
        name = f"llvm.masked.store.v{vector.count}f32.p0"
        _call(builder, name, ir.VoidType(), rows, address, _INT(4), inside)

    return types.void(array, types.intp, columns), generate


@intrinsic
def store_sums(typing: Any, array: Any, row: Any, terms: Any) -> Any:
    """Set `array[row, i]` to the sum over the lanes of `terms[i]`, for up to sixteen terms."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors = cgutils.unpack_tuple(builder, values[2])
        # Each round adds neighbouring lanes, and packs the results of two vectors into one.
        for _ in range(LANES.bit_length() - 1):
            pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
            vectors = [
                builder.fadd(*(_shuffle(builder, *pair, range(i, 2 * LANES, 2)) for i in (0, 1)))
                for pair in pairs
            ]
        sums = _shuffle(builder, vectors[0], vectors[0], range(len(terms)))
        builder.store(sums, _address(context, builder, signature, values, sums.type), align=4)

    return types.void(array, row, terms), generate
