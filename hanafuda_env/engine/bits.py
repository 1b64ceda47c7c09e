"""Sets of cards and of actions as integers: bit n stands for id n. All bit tricks live here."""

from typing import Any

from llvmlite import ir
from numba import types

from hanafuda_env.engine.jit import Array, compiled, intrinsic

CARDS = 48
MONTHS = 12
ALL_CARDS = (1 << CARDS) - 1
_FIRST_OF_EACH_MONTH = 0x111111111111


@intrinsic
def count(_: Any, cards: Any) -> Any:
    """How many members a set has."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def first(_: Any, cards: Any) -> Any:
    """The lowest member of a set that is not empty."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(
        args[0], ir.IntType(1)(1)
    )


@compiled
def rest(cards: int) -> int:
    """A set without its lowest member."""
    return cards & (cards - 1)


@compiled
def only(card: int) -> int:
    return 1 << card


@compiled
def has(cards: int, card: int) -> bool:
    return (cards >> card) & 1 != 0


@compiled
def nth(cards: int, index: int) -> int:
    for skipped in range(7):  # hands are small, and a fixed count leaves no branch to mispredict
        cards &= cards - (skipped < index)
    for _ in range(index - 7):
        cards = rest(cards)
    return first(cards)


@compiled
def month_of(card: int) -> int:
    return card >> 2


@compiled
def month_mates(card: int) -> int:
    """All four cards of this card's month."""
    return 0xF << (card & ~3)


@compiled
def has_whole_month(cards: int) -> bool:
    halves = cards & (cards >> 2)
    return halves & (halves >> 1) & _FIRST_OF_EACH_MONTH != 0


@compiled
def count_pairs(cards: int) -> int:
    """How many months have exactly two cards in the set."""
    twos = cards - ((cards >> 1) & 0x555555555555)
    per_month = (twos & 0x333333333333) + ((twos >> 2) & 0x333333333333)
    return count((per_month >> 1) & ~per_month & _FIRST_OF_EACH_MONTH)


def _spread(builder: Any, cards: Any, value: Any) -> Any:
    """A vector with `value` in the lane of each card of the set, and 0 in the others."""
    plane, lanes = ir.VectorType(value.type, CARDS), ir.VectorType(ir.IntType(32), CARDS)
    # Not a cast to a vector of 48 bits: without AVX-512, LLVM aborts on that.
    halves = builder.bitcast(cards, ir.VectorType(ir.IntType(32), 2))
    words = builder.shuffle_vector(halves, halves, lanes([card // 32 for card in range(CARDS)]))
    bits = builder.and_(words, lanes([1 << card % 32 for card in range(CARDS)]))
    flags = builder.icmp_unsigned("!=", bits, lanes(None))
    seeded = builder.insert_element(plane(None), value, ir.IntType(32)(0))
    return builder.select(flags, builder.shuffle_vector(seeded, seeded, lanes(None)), plane(None))


@intrinsic
def write_plane(_: Any, cards: Any, out: Any, start: Any) -> Any:
    """Write a set of cards to a contiguous float32 `out[start : start + 48]` as ones and zeros."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = _spread(builder, args[0], ir.FloatType()(1))
        data = context.make_array(signature.args[1])(context, builder, args[1]).data
        builder.store(plane, builder.bitcast(builder.gep(data, [args[2]]), plane.type.as_pointer()), align=4)
        return context.get_dummy_value()

    if out.dtype != types.float32 or out.layout != "C":
        return None
    return types.void(types.int64, out, types.int64), generate


@intrinsic
def add_to_each(_: Any, cards: Any, amount: Any, numbers: Any) -> Any:
    """Add an amount to each card's number in scratch space."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        plane = _spread(builder, args[0], args[1])
        target = builder.bitcast(args[2], plane.type.as_pointer())
        builder.store(builder.fadd(builder.load(target, align=8, typ=plane.type), plane), target, align=8)
        return context.get_dummy_value()

    return types.void(types.int64, types.float64, types.CPointer(types.float64)), generate


@compiled
def write_mask(actions: int, out: Array) -> None:
    for action in range(len(out)):
        out[action] = 0
    while actions:
        out[first(actions)] = 1
        actions = rest(actions)
