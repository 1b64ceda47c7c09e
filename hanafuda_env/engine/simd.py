"""Lanes: a few numbers that compiled code works on at once, written like a small NumPy array.

Operators act lane by lane, and a plain number stands for itself in every lane. Each lane rounds as a
single number would. LLVM picks the instructions, so this runs on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hanafuda_env.engine.jit import intrinsic

Lanes: TypeAlias = Any

_INDEX = ir.IntType(32)


class LanesType(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(
            manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width)
        )


def _shuffle(builder: Any, one: Any, two: Any, places: Any) -> Any:
    return builder.shuffle_vector(one, two, ir.VectorType(_INDEX, len(places))([*map(_INDEX, places)]))


def _gather(builder: Any, values: list[Any]) -> Any:
    vector = ir.VectorType(values[0].type, len(values))(None)
    for place, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INDEX(place))
    return vector


def _broadcast(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    single = _gather(builder, [context.cast(builder, value, given, wanted.dtype)])
    return _shuffle(builder, single, single, [0] * wanted.width)


def as_integers(context: Any, builder: Any, value: Any, given: Any, wanted: LanesType) -> Any:
    """For an intrinsic: a number, lanes of flags or the wanted lanes themselves, as those."""
    if isinstance(given, LanesType) and given != wanted:
        return builder.zext(value, context.get_value_type(wanted))
    return _broadcast(context, builder, value, given, wanted)


def _shared(*operands: Any) -> LanesType | None:
    """The one type of lanes among some operands."""
    found = {operand for operand in operands if isinstance(operand, LanesType)}
    return found.pop() if len(found) == 1 else None


def _define(function: Any, build: Callable[..., Any], compares: bool = False) -> None:
    """Give a Python function of two numbers a meaning for lanes: `build(builder, is_float, one, two)`."""

    def result(one: Any, two: Any) -> Any:
        shared = _shared(one, two)
        return LanesType(types.boolean, shared.width) if shared and compares else shared

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shared = _shared(*signature.args)
        assert shared
        one, two = (_broadcast(context, builder, args[n], signature.args[n], shared) for n in range(2))
        return build(builder, isinstance(shared.dtype, types.Float), one, two)

    type_callable(function)(lambda context: result)
    lower_builtin(function, LanesType, LanesType)(generate)
    for number in (types.Number, types.Boolean):
        lower_builtin(function, LanesType, number)(generate)
        lower_builtin(function, number, LanesType)(generate)


def _instruction(for_integers: str, for_floats: str) -> Callable[..., Any]:
    return lambda builder, is_float, *args: getattr(builder, for_floats if is_float else for_integers)(*args)


def _comparison(sign: str) -> Callable[..., Any]:
    compare = _instruction("icmp_signed", "fcmp_ordered")
    return lambda builder, is_float, one, two: compare(builder, is_float, sign, one, two)


def _extreme(sign: str) -> Callable[..., Any]:
    beats = _comparison(sign)
    return lambda builder, is_float, one, two: builder.select(beats(builder, is_float, one, two), one, two)


for _function, _names in {
    operator.add: ("add", "fadd"),
    operator.iadd: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.truediv: ("", "fdiv"),
    operator.and_: ("and_", ""),
    operator.or_: ("or_", ""),
    operator.ior: ("or_", ""),
    operator.xor: ("xor", ""),
    operator.lshift: ("shl", ""),
    operator.rshift: ("lshr", ""),  # lanes are shifted only where they are not negative
}.items():
    _define(_function, _instruction(*_names))
for _function, _sign in {operator.eq: "==", operator.ne: "!=", operator.gt: ">", operator.ge: ">="}.items():
    _define(_function, _comparison(_sign), compares=True)
type_callable(operator.invert)(lambda context: _shared)
lower_builtin(operator.invert, LanesType)(lambda context, builder, signature, args: builder.not_(args[0]))


def _of_two(build: Callable[..., Any]) -> Callable[..., Any]:
    def declaration(one: Lanes, two: Lanes) -> Lanes:
        raise NotImplementedError

    _define(declaration, build)
    return declaration


maximum, minimum = _of_two(_extreme(">")), _of_two(_extreme("<"))


@intrinsic
def where(_: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes whose flag is set, and `otherwise` in the rest."""
    result = _shared(chosen, otherwise) or LanesType(types.unliteral(chosen), flags.width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one, two = (_broadcast(context, builder, args[n], signature.args[n], result) for n in (1, 2))
        return builder.select(args[0], one, two)

    return result(flags, chosen, otherwise), generate


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    """`array[start : start + width]` of a contiguous array. `width` is a constant."""
    if not isinstance(width, types.IntegerLiteral) or array.layout != "C":
        return None
    result = LanesType(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(result)
        return builder.load(_address(context, builder, array, args[0], args[1], vector), align=1, typ=vector)

    return result(array, types.int64, width), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write lanes to a contiguous array of numbers of their size, from `start` on."""
    if array.layout != "C" or array.dtype.bitwidth != lanes.dtype.bitwidth:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], args[2].type), align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, lanes), generate


@intrinsic
def convert(_: Any, lanes: Any, number_type: Any) -> Any:
    """Lanes as another NumPy type: integers as any other, and floats as wider floats."""
    result = LanesType(number_type.instance_type, lanes.width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(result.dtype, types.Float):
            instruction = builder.fpext if isinstance(lanes.dtype, types.Float) else builder.sitofp
        else:
            instruction = builder.sext if result.dtype.bitwidth > lanes.dtype.bitwidth else builder.trunc
        return instruction(args[0], context.get_value_type(result))

    return result(lanes, number_type), generate


@intrinsic
def lanes_of(_: Any, numbers: Any) -> Any:
    """A tuple of numbers as lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _gather(builder, [builder.extract_value(args[0], place) for place in range(numbers.count)])

    return LanesType(numbers.dtype, numbers.count)(numbers), generate


@intrinsic
def lane(_: Any, lanes: Any, place: Any) -> Any:
    """The number in one lane."""
    return lanes.dtype(lanes, types.int64), lambda context, builder, _, args: builder.extract_element(*args)


@intrinsic
def take(_: Any, lanes: Any, places: Any) -> Any:
    """`lanes[places]`, where the places are lanes too."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wanted = [builder.extract_element(args[1], _INDEX(place)) for place in range(places.width)]
        return _gather(builder, [builder.extract_element(args[0], place) for place in wanted])

    return LanesType(lanes.dtype, places.width)(lanes, places), generate


@intrinsic
def quarters(_: Any, lanes: Any) -> Any:
    """Lanes cut into a tuple of four."""
    width = lanes.width // 4
    result = types.UniTuple(LanesType(lanes.dtype, width), 4)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [_shuffle(builder, args[0], args[0], range(n * width, (n + 1) * width)) for n in range(4)]
        return context.make_tuple(builder, result, parts)

    return result(lanes), generate


@intrinsic
def join(_: Any, one: Any, two: Any) -> Any:
    """Two sets of lanes of one type, end to end."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[1], range(2 * one.width))

    return LanesType(one.dtype, 2 * one.width)(one, one), generate


@intrinsic
def flagged(_: Any, flags: Any) -> Any:
    """The set of the lanes whose flag is set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(flags.width)), ir.IntType(64))

    return types.int64(flags), generate


@intrinsic
def count_each(_: Any, sets: Any) -> Any:
    """How many members the set in each lane has."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name, kind = (
            f"llvm.ctpop.v{sets.width}i{sets.dtype.bitwidth}",
            ir.FunctionType(args[0].type, [args[0].type]),
        )
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return sets(sets), generate


@intrinsic
def plus_product(_: Any, lanes: Any, one: Any, two: Any) -> Any:
    """`lanes + one * two` for floats. Where that is one instruction, it rounds only once."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        factors = [_broadcast(context, builder, args[n], signature.args[n], lanes) for n in (1, 2)]
        name = f"llvm.fmuladd.v{lanes.width}f{lanes.dtype.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [*factors, args[0]])

    return lanes(lanes, one, two), generate


def _folding(build: Callable[..., Any]) -> Callable[..., Any]:
    @intrinsic
    def fold(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            left = args[0]
            while (half := left.type.count // 2) > 0:
                halves = [_shuffle(builder, left, left, range(start, start + half)) for start in (0, half)]
                left = build(builder, isinstance(lanes.dtype, types.Float), *halves)
            return builder.extract_element(left, _INDEX(0))

        return lanes.dtype(lanes), generate

    return fold


# Of a power of two of lanes.
sum_of, max_of = _folding(_instruction("add", "fadd")), _folding(_extreme(">"))
