"""Kernels for many sampled worlds of one position. `worlds` is an array of states."""

from typing import Any

from hanafuda_env.engine import interface, match
from hanafuda_env.engine.afterstates import lead_in_units
from hanafuda_env.engine.bits import CARDS, first, rest
from hanafuda_env.engine.jit import Array, State, compiled, kernel
from hanafuda_env.engine.rng import shuffle, stream
from hanafuda_env.engine.state import PLAYING, seat_count


@kernel
def draw(view: Array, rules: Array, seed: Any, worlds: Array, plausibilities: Array) -> None:
    """Worlds that fit the mover's concealed state."""
    seat = view[0].player
    for index in range(len(worlds)):
        worlds[index] = view[0]
        world = worlds[index]
        world.rng = stream(seed, index)
        interface.resample(world, rules[0], seat)
        plausibilities[index] = interface.plausibility(world, seat)


@kernel
def transplant(earlier: Array, present: Array, worlds: Array, rows: Array, out: Array) -> None:
    """An earlier state of the `present` world, as it would have been with each other world's hands."""
    for line in range(len(rows)):
        out[line] = earlier[0]
        for seat in range(seat_count(earlier[0])):
            played_since = earlier[0].hands[seat] & ~present[0].hands[seat]
            out[line].hands[seat] = played_since | worlds[rows[line]].hands[seat]


@kernel
def branch(worlds: Array, rows: Array, seed: Any, actions: int, out: Array, opening: Array) -> None:
    """Each of `rows` with its stock's unknown part shuffled anew, once for each of a set of actions."""
    line = 0
    for index in range(len(rows)):
        world = worlds[rows[index]]
        world.rng = stream(seed, index)
        shuffle(world, world.deck[: CARDS - world.buried], world.top)
        left = actions
        while left:
            out[line], opening[line] = worlds[rows[index]], first(left)
            line, left = line + 1, rest(left)


@compiled
def gain_of(world: State, seat: int, unit: int) -> int:
    """What a round that has ended added to a seat's lead."""
    before = lead_in_units(world.opening_scores, world.sides, seat, unit)
    return lead_in_units(world.scores, world.sides, seat, unit) - before


@kernel
def play(
    worlds: Array, rules: Array, rows: Array, actions: Array, seat: int, unit: int, gains: Array
) -> None:
    """Play legal actions. Where a round ends, `gains` gets the change of the seat's lead."""
    for line in range(len(rows)):
        world = worlds[rows[line]]
        match.play(world, rules[0], actions[line], None)
        if world.status != PLAYING:
            gains[rows[line]] = gain_of(world, seat, unit)
