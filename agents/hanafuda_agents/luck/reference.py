"""The reference policy, whose expected result is the value function that measures luck.

It is the easy bot, except that it sometimes takes a lower-rated action, and more often the closer the two
are rated. Other agents differ from easy in just those places, so this foresees their results better.
"""

from typing import Any

import numpy as np

from hanafuda_agents.search.greedy import highest
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import first, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined, kernel
from hanafuda_env.engine.memory import scratch
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import PLAYING

MAX_PHASES = 32
REFERENCE = np.dtype(
    [
        ("slip", np.float64),  # the chance of passing over an action for the next, if they are rated alike
        ("usual_gaps", np.float64, (MAX_PHASES,)),  # by phase, the gap in rating that halves that chance
    ]
)


@inlined
def unit_fraction(word: Any) -> Any:
    """A random word as a number from 0 up to 1."""
    return np.int64(word >> np.uint64(11)) * 2.0**-53


@inlined
def choose(actions: int, ratings: Array, reference: Any, phase: int, die: float) -> Any:
    """Go down the actions by rating, as far as `die`, a uniform number from 0 up to 1, says."""
    choice = highest(actions, ratings)
    best, reach = ratings[choice], reference.slip
    while die < reach and rest(actions):
        actions &= ~only(choice)
        lower = highest(actions, ratings)
        reach /= 1 + (best - ratings[lower]) / reference.usual_gaps[phase]
        if die < reach:
            choice, reach = lower, reach * reference.slip
    return choice


@compiled
def play_out(world: State, rules: CompiledRules, reference: Any, dice: Any) -> None:
    """Play to the round's end. Two worlds with the same `dice` slip alike after as many stock cards."""
    ratings = scratch()
    top, decision = world.top, 0
    while world.status == PLAYING:
        actions = interface.legal(world, rules)
        action = first(actions)
        if rest(actions):
            interface.rate(world, rules, ratings)
            die = unit_fraction(mix(dice + np.uint64(decision)))
            action = choose(actions, ratings, reference, world.phase, die)
        match.play(world, rules, action, None)
        decision = decision + 1 if world.top == top else (decision | 0xFF) + 1
        top = world.top


@kernel
def sample_gaps(states: Array, rules: Array, seed: Any, phases: Array, gaps: Array, gains: Array) -> None:
    """For each action of easy's self-play: its phase, its rating less the next best's (0 if it is forced),
    and what side 0 gained on side 1 if it ended a round."""
    state, ratings = states[0], scratch()
    match.new_match(state, rules[0], seed)
    for line in range(len(gaps)):
        actions = interface.legal(state, rules[0])
        best, phases[line], gaps[line] = first(actions), state.phase, 0.0
        if rest(actions):
            interface.rate(state, rules[0], ratings)
            best = highest(actions, ratings)
            gaps[line] = ratings[best] - ratings[highest(actions & ~only(best), ratings)]
        gains[line] = state.gains[0] - state.gains[1] if match.advance(state, rules[0], best) else 0
        if state.status != PLAYING:
            match.next_match(state, rules[0])
