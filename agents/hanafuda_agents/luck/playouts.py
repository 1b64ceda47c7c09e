"""Playouts of the reference policy, with every hand as it lies and the stock in a new order."""

from typing import Any

from hanafuda_agents.luck.equity import equity
from hanafuda_agents.luck.reference import choose, play_out, unit_fraction
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import CARDS, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, kernel
from hanafuda_env.engine.memory import copy_of, scratch
from hanafuda_env.engine.rng import next_word, shuffle, stream
from hanafuda_env.engine.state import PLAYING, ROUND_OVER, side_count


@compiled
def draw_chance_anew(world: State, rules: CompiledRules, seed: Any) -> None:
    """Replace all that chance has yet to decide in this round, or in the next if a deal is due."""
    if world.status == PLAYING:
        world.rng = seed
        shuffle(world, world.deck[: CARDS - world.buried], world.top)
    elif world.status == ROUND_OVER:
        if world.round < 0:
            match.begin_match(world, rules, seed, world.next_dealer, None)
        world.seed = seed
        match.deal_round(world, rules, None)


@kernel
def write_equities(states: Array, table: Array, out: Array) -> None:
    """Of a state at a round's end. out [sides]"""
    for side in range(len(out)):
        out[side] = equity(states[0], table[0], side)


@kernel
def write_results(states: Array, rules: Array, reference: Array, table: Array, seed: Any, out: Array) -> None:
    """The equities in which playouts end, from a position or from before a deal. out [playouts, sides]"""
    for playout in range(len(out)):
        world = copy_of(states[0])
        draw_chance_anew(world, rules[0], stream(seed, playout))
        play_out(world, rules[0], reference[0], next_word(world))
        for side in range(side_count(world)):
            out[playout, side] = equity(world, table[0], side)


@compiled
def add_advantage(
    state: State,
    rules: CompiledRules,
    reference: Any,
    table: Any,
    action: int,
    seed: Any,
    playouts: int,
    totals: Array,
) -> None:
    """An action's value less that of the reference's choice. Both are played out on the same stocks."""
    actions, ratings = interface.legal(state, rules), scratch()
    if not rest(actions):
        return
    interface.rate(state, rules, ratings)
    offset = unit_fraction(stream(seed, playouts))  # the dice are evenly spaced, which adds the least noise
    for playout in range(playouts):
        instead = choose(actions, ratings, reference, state.phase, (playout + offset) / playouts)
        if instead == action:
            continue
        shuffled = copy_of(state)
        draw_chance_anew(shuffled, rules, stream(seed, playout))
        dice = next_word(shuffled)
        for opening, sign in ((action, 1.0), (instead, -1.0)):
            world = copy_of(shuffled)
            match.play(world, rules, opening, None)
            play_out(world, rules, reference, dice)
            for side in range(side_count(world)):
                totals[side] += sign * equity(world, table, side) / playouts


@kernel
def add_advantages(
    states: Array,
    rules: Array,
    reference: Array,
    table: Array,
    actions: Array,
    seed: Any,
    playouts: int,
    totals: Array,
) -> None:
    """Of each action, played in the state of its line. totals [sides]"""
    for line in range(len(states)):
        add_advantage(
            states[line],
            rules[0],
            reference[0],
            table[0],
            actions[line],
            stream(seed, line),
            playouts,
            totals,
        )
