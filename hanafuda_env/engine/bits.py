"""Sets of cards and of actions as integers: bit n stands for id n. All bit tricks live here."""

from typing import Any

from llvmlite import ir
from numba import types

from hanafuda_env.engine.jit import Array, compiled, inlined, intrinsic

CARDS = 48
MONTHS = 12
BYTES = CARDS // 8
ALL_CARDS = (1 << CARDS) - 1
FIRST_OF_EACH_MONTH = 0x111111111111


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


@intrinsic
def either(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise` without a branch, for a condition that is a toss-up."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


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


@inlined
def nth(cards: int, index: int) -> int:
    while index > 7:
        cards, index = rest(cards), index - 1
    # Hands are small, and these three choices leave no branch to mispredict.
    cards = either(index & 4 != 0, rest(rest(rest(rest(cards)))), cards)
    cards = either(index & 2 != 0, rest(rest(cards)), cards)
    return first(either(index & 1 != 0, rest(cards), cards))


@compiled
def month_of(card: int) -> int:
    return card >> 2


@compiled
def month_mates(card: int) -> int:
    """All four cards of this card's month."""
    return 0xF << (card & ~3)


@compiled
def within_month(cards: int, month: int) -> int:
    """Which of a month's four cards are in a set, as a number below 16."""
    return (cards >> 4 * month) & 0xF


@compiled
def within_byte(cards: int, byte: int) -> int:
    """The same for a byte of the set, which is two months, as a number below 256."""
    return (cards >> 8 * byte) & 0xFF


@compiled
def with_month_mates(cards: int) -> int:
    """All four cards of each month that has a card in the set."""
    halves = cards | (cards >> 2)
    return ((halves | (halves >> 1)) & FIRST_OF_EACH_MONTH) * 0xF


@compiled
def has_whole_month(cards: int) -> bool:
    halves = cards & (cards >> 2)
    return halves & (halves >> 1) & FIRST_OF_EACH_MONTH != 0


@compiled
def _count_by_month(cards: int) -> int:
    twos = cards - ((cards >> 1) & 0x555555555555)
    return (twos & 0x333333333333) + ((twos >> 2) & 0x333333333333)


@compiled
def months_with(cards: int, least: int) -> int:
    """All four cards of each month that has at least `least` cards in the set."""
    return (((_count_by_month(cards) + (8 - least) * FIRST_OF_EACH_MONTH) >> 3) & FIRST_OF_EACH_MONTH) * 0xF


@compiled
def count_pairs(cards: int) -> int:
    """How many months have exactly two cards in the set."""
    per_month = _count_by_month(cards)
    return count((per_month >> 1) & ~per_month & FIRST_OF_EACH_MONTH)


def _flags(builder: Any, members: Any, width: int) -> Any:
    """A vector of whether each number below `width` is in a set."""
    lanes = ir.VectorType(ir.IntType(32), width)
    # Not a cast to a vector of 48 bits: without AVX-512, LLVM aborts on that.
    halves = builder.bitcast(members, ir.VectorType(ir.IntType(32), 2))
    words = builder.shuffle_vector(halves, halves, lanes([number // 32 for number in range(width)]))
    bits = builder.and_(words, lanes([1 << number % 32 for number in range(width)]))
    return builder.icmp_unsigned("!=", bits, lanes(None))


def _store(context: Any, builder: Any, vector: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    builder.store(vector, builder.bitcast(builder.gep(data, [start]), vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


@intrinsic
def write_plane(_: Any, cards: Any, out: Any, start: Any) -> Any:
    """Write a set of cards to a contiguous float32 `out[start : start + 48]` as ones and zeros."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), CARDS)
        plane = builder.select(_flags(builder, args[0], CARDS), floats([1.0] * CARDS), floats(None))
        return _store(context, builder, plane, out, args[1], args[2])

    if out.dtype != types.float32 or out.layout != "C":
        return None
    return types.void(types.int64, out, types.int64), generate


@intrinsic
def _write_32(_: Any, members: Any, out: Any, start: Any) -> Any:
    """Write the lowest 32 bits to contiguous bytes, from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.bitcast(builder.trunc(args[0], ir.IntType(32)), ir.VectorType(ir.IntType(1), 32))
        return _store(context, builder, builder.zext(flags, ir.VectorType(ir.IntType(8), 32)), out, *args[1:])

    if out.dtype not in (types.boolean, types.int8) or out.layout != "C":
        return None
    return types.void(types.int64, out, types.int64), generate


@compiled
def write_mask(actions: int, out: Array) -> None:
    """Write a set of actions as ones and zeros. Two stores that overlap cover any game's 48 to 63."""
    _write_32(actions, out, 0)
    _write_32(actions >> (len(out) - 32), out, len(out) - 32)


@compiled
def write_choice(out: Array, start: int, size: int, chosen: int) -> None:
    for index in range(size):
        out[start + index] = 0
    out[start + chosen] = 1
